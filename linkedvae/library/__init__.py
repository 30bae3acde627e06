"""Building and storing solved shapes."""
