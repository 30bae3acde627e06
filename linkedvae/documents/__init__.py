"""What users keep: project files, a design run's folder, and its HTML report."""
