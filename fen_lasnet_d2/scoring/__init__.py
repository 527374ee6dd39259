"""The competition protocols."""
