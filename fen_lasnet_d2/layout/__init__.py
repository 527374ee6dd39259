"""Lines and reading order."""
