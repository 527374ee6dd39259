"""The dataset catalog, and records made into training crops."""
