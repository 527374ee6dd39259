"""Line labels from word labels, so that the word-level sets can teach a line detector too."""

import numpy as np

from ..formats.annotations import Region
from ..geometry.boxes import boxes_to_quads, enclosing_boxes, follow_text
from ..layout.lines import group_into_lines
from .augmentation import fit_boxes

# A line this much taller than its tallest word is bent.
_MOST_BULGE = 1.35


def join_words(words: list[Region]) -> list[Region]:
    """A line is don't-care if it bends, or if any of its words is."""
    boxes, ignored = fit_boxes(words)
    boxes, members = group_into_lines(follow_text(boxes))
    quads = boxes_to_quads(boxes)
    lines = enclosing_boxes([np.concatenate(quads[line]) for line in members])
    return [
        Region(
            quad, ignore=bool(ignored[line].any() or height > _MOST_BULGE * boxes[line, 3].max())
        )
        for quad, height, line in zip(
            boxes_to_quads(lines), lines[:, 2:4].min(axis=1), members, strict=True
        )
    ]
