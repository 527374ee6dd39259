"""Where text is too small for the network."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ..decoders import TextSizes
from ..geometry.boxes import Array, Indices, Mask, bounds_area

# In the pixels of the pass that saw the text: the grid that regions are found on, and their margin.
_CELL, _CONTEXT = 4, (12, 22)
# Within those limits it is this many heights. With less, more of a street passes for text.
_CONTEXT_HEIGHTS = 3


class Regions(NamedTuple):
    bounds: Array  # (N, 4): left, top, right and bottom
    scales: Array  # (N,): the best for each
    least_scales: Array  # (N,): what will do, if that makes the sheet cheaper

    @classmethod
    def whole(cls, size: tuple[int, int], scale: float, least_scale: float) -> "Regions":
        return cls(np.array([[0.0, 0, *size]]), np.array([scale]), np.array([least_scale]))


def regions_around(
    text: TextSizes, boxes: Array, slot: Array, least_trace: float
) -> tuple[Array, Array]:
    """The bounds of regions that do not overlap, and the height of the smaller text in each.

    Args:
        boxes: (M, 4) bounds of what was found. One that holds any of `text` is taken whole.
        slot: the bounds to keep within. The result counts from its corner.
        least_trace: the area that a region's text must have.
    """
    size, corner = slot[2:] - slot[:2], np.tile(slot[:2], 2)
    shape, bounds, boxes = _grid_shape(size), text.bounds - corner, boxes - corner
    columns, rows = _cells(text.centres - slot[:2], shape).T
    whole = np.vstack([bounds, boxes[_hold_any(boxes, rows, columns, shape)]])
    margin = np.clip(_CONTEXT_HEIGHTS * text.heights.mean(), *_CONTEXT)
    wanted = _paint(whole + np.multiply(margin, (-1, -1, 1, 1)), shape)
    regions, labels = _disjoint_rectangles(wanted)
    owners = labels[rows, columns] - 1
    counts, ranked = np.bincount(owners), text.heights[np.lexsort((text.heights, owners))]
    heights = np.maximum(ranked[np.cumsum(counts) - counts + counts // 3], 1)
    enough = np.bincount(owners, bounds_area(bounds)) >= least_trace
    return np.minimum(regions, np.tile(size, 2))[enough], heights[enough]


def are_covered(points: Array, bounds: Array, size: Sequence[float]) -> Mask:
    """Whether each of (N, 2) points is in or beside any of the bounds, in linear time."""
    shape = _grid_shape(size)
    columns, rows = _cells(points, shape).T
    return _paint(bounds + np.multiply(_CELL, (-1, -1, 1, 1)), shape)[rows, columns] > 0


def are_within(points: Array, bounds: Array) -> Mask:
    """(N, M): whether each of (N, 2) points is in each of (M, 4) bounds."""
    x, y = points.T[..., None]
    return (x >= bounds[:, 0]) & (y >= bounds[:, 1]) & (x <= bounds[:, 2]) & (y <= bounds[:, 3])


def _grid_shape(size: Sequence[float] | Array) -> tuple[int, int]:
    return int(size[1]) // _CELL + 1, int(size[0]) // _CELL + 1


def _cells(points: Array, shape: tuple[int, int]) -> Indices:
    return np.clip(points // _CELL, 0, (shape[1] - 1, shape[0] - 1)).astype(np.intp)


def _hold_any(bounds: Array, rows: Indices, columns: Indices, shape: tuple[int, int]) -> Mask:
    marks = np.zeros(shape, np.uint8)
    marks[rows, columns] = 1
    sums = cv2.integral(marks)
    left, top = _cells(bounds[:, :2], shape).T
    right, bottom = _cells(bounds[:, 2:], shape).T + 1
    return np.asarray(sums[bottom, right] + sums[top, left] > sums[top, right] + sums[bottom, left])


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
