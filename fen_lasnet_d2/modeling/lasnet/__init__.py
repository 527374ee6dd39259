"""LASNet: a dense rotated-box head with location-aware feature selection."""
