"""The parts of an inverse design: its rules, its seeds, and the descent that improves them."""
