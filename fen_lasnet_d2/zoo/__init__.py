"""Model folders, and the shipped ones."""
