"""Quads, rotated boxes, their overlaps, and the merging of dense predictions."""
