"""From boxes in any order to lines in reading order."""

import numpy as np

from ..geometry.boxes import Array, Indices, follow_text
from .directions import follow_lines, line_boxes
from .lines import find_lines
from .reading_order import order_lines


def arrange(
    boxes: Array,
    line_ids: Indices | None = None,
    directed: bool = False,
    right_to_left: bool = False,
) -> tuple[Array, Indices, Indices]:
    """Put words, or whole lines, in reading order.

    Args:
        boxes: (N, 5): cx, cy, width, height and degrees.
        line_ids: (N,) numbers that are equal for the words of one line. With None, words are
            grouped by where they lie. For boxes of whole lines, give each a number of its own.
        directed: each width already runs the way that its text reads, so a sideways or upside-down
            page is read in its own frame. If not, the boxes are re-encoded to run along their text.
        right_to_left: lines, rows and columns start at the right, as in Arabic and Hebrew.

    Returns:
        The boxes, still in the given order; the (N,) indices that sort them; and for each box of
        `boxes[order]`, its line, from 0.
    """
    if not len(boxes):
        return boxes, np.zeros(0, int), np.zeros(0, int)
    if not directed:
        boxes = follow_text(boxes)
    if line_ids is None:
        boxes, line_of = find_lines(boxes, directed)
    else:
        line_of = np.unique(line_ids, return_inverse=True)[1]
        boxes = boxes if directed else follow_lines(boxes, line_of)
    lines, places = line_boxes(boxes, line_of, directed)
    numbers = np.argsort(order_lines(lines, right_to_left))[line_of]
    order = np.lexsort((-places if right_to_left else places, numbers))
    return boxes, order, numbers[order]
