"""Where text is too small for the network, and the scale that would suit each such region."""

from typing import NamedTuple

import cv2
import numpy as np

from ..decoders import TextSizes
from ..geometry.boxes import Array, Indices, Mask
from ..zoo.settings import SearchSettings

# In the pixels of the pass that saw the text: the grid that regions are found on, and their margin.
_CELL, _CONTEXT = 4, 10
# A smaller step than this would not be worth a pass.
LEAST_ENLARGEMENT = 1.3


class Regions(NamedTuple):
    bounds: Array  # (N, 4): left, top, right and bottom
    scales: Array  # (N,)


def regions_to_enlarge(
    text: TextSizes, settled: Array, size: Array, search: SearchSettings
) -> Regions:
    """Regions that do not overlap, in one pass's pixels, each with the factor to enlarge it by.

    Args:
        settled: (M, 4) bounds of what was found with confidence. That may be a little smaller.
    """
    least, best, _ = search.text_heights
    if not (text.heights < best / LEAST_ENLARGEMENT).any():
        return Regions(np.zeros((0, 4)), np.zeros(0))
    shape = int(size[1]) // _CELL + 1, int(size[0]) // _CELL + 1
    centres = tuple(_cells((text.bounds[:, :2] + text.bounds[:, 2:]) / 2, shape).T[::-1])
    is_settled = _paint(settled + np.multiply(_CELL, (-1, -1, 1, 1)), shape)[centres] > 0
    small = text.heights < np.where(is_settled, least, best / LEAST_ENLARGEMENT)

    wanted = _paint(text.bounds[small] + np.multiply(_CONTEXT, (-1, -1, 1, 1)), shape)
    boxes, labels = _disjoint_rectangles(wanted)
    owners = labels[centres][small] - 1
    heights = [np.percentile(text.heights[small][owners == n], 35) for n in range(len(boxes))]
    return Regions(np.minimum(boxes, np.tile(size, 2)), best / np.maximum(heights, 1))


def are_within(points: Array, bounds: Array) -> Mask:
    """(N, M): whether each of (N, 2) points is in each of (M, 4) bounds."""
    x, y = points.T[..., None]
    return (x >= bounds[:, 0]) & (y >= bounds[:, 1]) & (x <= bounds[:, 2]) & (y <= bounds[:, 3])


def _cells(points: Array, shape: tuple[int, int]) -> Indices:
    return np.clip(points // _CELL, 0, (shape[1] - 1, shape[0] - 1)).astype(np.intp)


def _paint(bounds: Array, shape: tuple[int, int]) -> Array:
    """1 on the cells that any of the bounds touches, at a cost that their sizes do not change."""
    (left, top), (right, bottom) = (
        _cells(bounds[:, :2], shape).T,
        _cells(bounds[:, 2:], shape).T + 1,
    )
    rows, columns = (
        np.concatenate([top, bottom, top, bottom]),
        np.concatenate([left, right, right, left]),
    )
    signs, width = np.repeat([1, 1, -1, -1], len(bounds)), shape[1] + 1
    corners = np.bincount(rows * width + columns, signs, (shape[0] + 1) * width).reshape(-1, width)
    return (cv2.integral(corners.astype(np.float32))[1:-1, 1:-1] > 0).astype(np.uint8)


def _disjoint_rectangles(mask: Array) -> tuple[Array, Indices]:
    """Bounds that cover the mask, in pixels, and for each cell the number of its own, from 1."""
    while True:
        _, labels, stats, _ = cv2.connectedComponentsWithStats(mask, connectivity=4)
        low, sides, areas = stats[1:, :2], stats[1:, 2:4], stats[1:, 4]
        if (areas == sides.prod(axis=1)).all():
            return np.hstack([low, low + sides]).astype(float) * _CELL, np.asarray(labels, np.intp)
        for (left, top), (width, height) in zip(low.tolist(), sides.tolist(), strict=True):
            mask[top : top + height, left : left + width] = 1
