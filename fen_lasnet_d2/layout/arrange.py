"""From boxes in any order to lines in reading order."""

import numpy as np

from ..geometry.boxes import Array, Indices, follow_text
from .lines import group_into_lines
from .reading_order import reading_order


def arrange(
    boxes: Array,
    line_ids: Indices | None = None,
    directed: bool = False,
    right_to_left: bool = False,
) -> tuple[Array, Indices, Indices]:
    """The boxes in their given order, the indices that sort them, and the sorted boxes' lines."""
    boxes, lines = group_into_lines(boxes if directed else follow_text(boxes))
    if line_ids is not None:
        lines = [np.flatnonzero(line_ids == line).tolist() for line in np.unique(line_ids)]
    lines = reading_order(boxes, lines)
    order = np.array([word for line in lines for word in line[:: -1 if right_to_left else 1]], int)
    return boxes, order, np.repeat(np.arange(len(lines)), [len(line) for line in lines])
