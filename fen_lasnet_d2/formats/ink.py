"""Measuring ink, to check labels against it. Boxes are (N, 4): left, top, right, bottom."""

import cv2
import numpy as np
import shapely

from ..geometry.boxes import Array, Indices
from ..images import Pixels

# The label contract, in ems.
MARGIN = 0.09
X_HEIGHT = 0.46
LEAST_LENGTH = 0.35
LINE_GAP = 0.9


def with_margin(tight: Array, baseline: Array, em: Array) -> Array:
    """The label's box for ink in `tight`: at least from baseline to x-height, and padded."""
    left, top, right, bottom = tight.T
    top, bottom = np.minimum(top, baseline - X_HEIGHT * em), np.maximum(bottom, baseline)
    beside = np.maximum(MARGIN * em, (LEAST_LENGTH * em - (right - left)) / 2)
    return np.column_stack([left - beside, top - MARGIN * em, right + beside, bottom + MARGIN * em])


def grown(boxes: Array, beside: Array | float, above: Array | float) -> Array:
    return boxes + np.stack(np.broadcast_arrays(-beside, -above, beside, above), axis=-1)


def touching(first: Array, second: Array) -> tuple[Indices, Indices]:
    """The indices of every pair of a box from each list that meet."""
    ones, others = shapely.STRtree(shapely.box(*second.T)).query(shapely.box(*first.T))
    return ones, others


def shared_bounds(first: Array, second: Array) -> Array:
    """The part that each box has in common with its counterpart."""
    return np.hstack([np.maximum(first, second)[:, :2], np.minimum(first, second)[:, 2:]])


def group_bounds(boxes: Array, groups: Indices) -> Array:
    """The box around each group. Groups are numbered from 0, without gaps."""
    around = np.full((groups.max(initial=-1) + 1, 4), np.inf)
    np.minimum.at(around, groups, boxes * (1, 1, -1, -1))
    return around * (1, 1, -1, -1)


def linked_groups(count: int, ones: Indices, others: Indices) -> Indices:
    """Each item's group, where a link puts its two items into the same one."""
    roots = np.arange(count)
    while (roots[ones] != roots[others]).any():
        pair = roots[ones], roots[others]
        np.minimum.at(roots, np.maximum(*pair), np.minimum(*pair))
        while (roots[roots] != roots).any():
            roots = roots[roots]
    return np.unique(roots, return_inverse=True)[1]


class InkCounter:
    """Counts the set pixels of a mask of ones and zeros inside any number of boxes."""

    def __init__(self, mask: Pixels) -> None:
        self._sums = cv2.integral(mask)

    def __call__(self, boxes: Array) -> Indices:
        height, width = self._sums.shape
        left, top, right, bottom = _whole_pixels(boxes, (width - 1, height - 1)).T
        sums = self._sums
        return sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]


def erase(mask: Pixels, boxes: Array) -> None:
    for left, top, right, bottom in _whole_pixels(boxes, mask.shape[1::-1]).tolist():
        mask[top:bottom, left:right] = 0


def blobs(mask: Pixels, join: tuple[int, int] = (1, 1)) -> Array:
    """The boxes of a mask's connected parts, after closing gaps of this width and height."""
    closed = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, _kernel(*join))
    outlines, nesting = cv2.findContours(closed, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    outer = [each for index, each in enumerate(outlines) if nesting[0, index, 3] < 0]
    boxes = np.array([cv2.boundingRect(each) for each in outer], np.float64).reshape(-1, 4)
    return np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]])


def straight_runs(mask: Pixels, width: float, height: float) -> Pixels:
    """The parts of a mask that a bar of this size fits into: its rules."""
    return cv2.morphologyEx(mask, cv2.MORPH_OPEN, _kernel(width, height))


def text_like(mask: Pixels, em: float) -> Array:
    """Boxes around the marks that could be writing: not specks, thin strokes or empty frames."""
    boxes = blobs(mask, (round(em / 4), 1))
    sides = boxes[:, 2:] - boxes[:, :2]
    boxes = boxes[(sides >= max(0.28 * em, 5)).all(axis=1)]
    count = InkCounter(mask)
    width, height = (boxes[:, 2:] - boxes[:, :2]).T
    wall = np.minimum(0.25 * np.minimum(width, height), 0.3 * em)
    is_hollow = count(grown(boxes, -wall - 1, -wall - 1)) == 0
    has_corners = np.all(
        [count(grown(boxes[:, [x, y, x, y]], 1.0, 1.0)) > 0 for x in (0, 2) for y in (1, 3)], axis=0
    )
    return grown(boxes[~(is_hollow & has_corners)], 0.15 * em, 0.15 * em)


def _kernel(width: float, height: float) -> Pixels:
    # An even side would shift the result by a pixel.
    return np.ones((int(height) | 1, int(width) | 1), np.uint8)


def _whole_pixels(boxes: Array, size: tuple[int, ...]) -> Indices:
    outward = np.hstack([np.floor(boxes[:, :2]), np.ceil(boxes[:, 2:])])
    return np.clip(outward, 0, size * 2).astype(int)
