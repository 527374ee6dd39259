"""One decoder for each architecture: its settings, and its outputs made into detections."""
