"""The parts of `speed.py`: a module for each table, and what they share."""
