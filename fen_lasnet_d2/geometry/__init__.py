"""Quads, rotated boxes, outlines that bend, and their overlaps."""
