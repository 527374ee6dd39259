"""Rotated boxes and quads.

A box is (cx, cy, width, height, degrees), turned counter-clockwise on screen, as in
Detectron2's `RotatedBoxes`. A quad is four (x, y) corners, clockwise on screen.
Pixel (0, 0) covers the square from (0, 0) to (1, 1).
"""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating]
Indices = NDArray[np.integer]
Mask = NDArray[np.bool_]

_CORNERS = np.array([[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]])

# Single letters are often taller than wide, so a box must be this long to count as running upward.
_UPWARD_ASPECT = 1.8


def to_box_frame(dx: Array, dy: Array, radians: Array) -> tuple[Array, Array]:
    """Resolve an offset on screen along a box's width and down its height."""
    cos, sin = np.cos(radians), np.sin(radians)
    return dx * cos - dy * sin, dx * sin + dy * cos


def from_box_frame(along: Array, down: Array, radians: Array) -> tuple[Array, Array]:
    """The inverse of `to_box_frame`."""
    return to_box_frame(along, down, -radians)


def boxes_to_quads(boxes: Array) -> Array:
    """(N, 5) to (N, 4, 2), starting at each box's own top-left corner."""
    along, down = boxes[:, 2:3] * _CORNERS[:, 0], boxes[:, 3:4] * _CORNERS[:, 1]
    dx, dy = from_box_frame(along, down, np.radians(boxes[:, 4:]))
    return np.stack([dx + boxes[:, :1], dy + boxes[:, 1:2]], axis=-1)


def rectangles_to_boxes(quads: Array) -> Array:
    """The inverse of `boxes_to_quads`. A nearly rectangular quad gets its mean sides."""
    along = (quads[:, 1] - quads[:, 0] + quads[:, 2] - quads[:, 3]) / 2
    down = (quads[:, 3] - quads[:, 0] + quads[:, 2] - quads[:, 1]) / 2
    degrees = np.degrees(np.arctan2(-along[:, 1], along[:, 0]))
    return np.column_stack([quads.mean(axis=1), np.hypot(*along.T), np.hypot(*down.T), degrees])


def enclosing_boxes(polygons: Sequence[Array] | Array) -> Array:
    """The smallest rotated box around each polygon, turned by at most 45 degrees."""
    rects = (cv2.minAreaRect(np.asarray(points, np.float32)) for points in polygons)
    boxes = np.array([(*centre, *size, -angle) for centre, size, angle in rects]).reshape(-1, 5)
    return turn_quarters(boxes, -np.round(boxes[:, 4] / 90))


def turn_quarters(boxes: Array, quarters: Array | Indices) -> Array:
    """The same rectangles, described with `90 * quarters` degrees added to the angle."""
    sizes = np.where((quarters % 2 == 1)[:, None], boxes[:, 3:1:-1], boxes[:, 2:4])
    return np.column_stack([boxes[:, :2], sizes, boxes[:, 4] + 90 * quarters])


def follow_text(boxes: Array) -> Array:
    """The same rectangles, with the width along the text and the angle in (-90, 90]."""
    boxes = turn_quarters(boxes, -np.round(boxes[:, 4] / 90))
    # At 45 degrees neither side is the more level one, so the longer side wins outright.
    needed = 1 + (_UPWARD_ASPECT - 1) * np.cos(np.radians(2 * boxes[:, 4]))
    upward = boxes[:, 3] > needed * boxes[:, 2]
    boxes = turn_quarters(boxes, np.where(boxes[:, 4] > 0, -1, 1) * upward)
    boxes[boxes[:, 4] < -89.99, 4] = 90  # These would be written as -90.
    return boxes


def bounds(quads: Array) -> Array:
    """(N, K, 2) corners to (N, 4) upright boxes: left, top, right, bottom."""
    return np.concatenate([quads.min(axis=1), quads.max(axis=1)], axis=1)


def box_bounds(boxes: Array) -> Array:
    """`bounds` of (N, 5) boxes, several times faster than by way of their corners."""
    radians = np.radians(boxes[:, 4:])
    sizes = np.abs(boxes[:, 2:4] * np.cos(radians)) + np.abs(boxes[:, 3:1:-1] * np.sin(radians))
    return np.concatenate([boxes[:, :2] - sizes / 2, boxes[:, :2] + sizes / 2], axis=1)


def bounds_area(upright: Array) -> Array:
    """The area of (N, 4) upright boxes; 0 for one whose sides have crossed."""
    left, top, right, bottom = upright.T
    return np.maximum(right - left, 0) * np.maximum(bottom - top, 0)


def bounds_to_quads(upright: Array) -> Array:
    """(N, 4) upright boxes to (N, 4, 2) corners."""
    return upright[:, [0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 4, 2)


def signed_area(polygons: Array) -> Array:
    """The area of each (..., K, 2) polygon: positive when it runs clockwise on screen."""
    x, y = polygons[..., 0], polygons[..., 1]
    following = np.arange(1 - x.shape[-1], 1)
    return (x * y[..., following] - y * x[..., following]).sum(axis=-1) / 2


def scale_boxes(boxes: Array, factors: Array) -> Array:
    """Boxes in an image that was resized by (x, y) factors, which are nearly equal."""
    return rectangles_to_boxes(boxes_to_quads(boxes) * factors)


def trim_boxes(boxes: Array, size: tuple[int, int]) -> Array:
    """Move each edge inward until its middle is in the image, where the centre must already be."""
    radians = np.radians(boxes[:, 4:])
    outward = np.stack(
        from_box_frame(np.array([1.0, -1, 0, 0]), np.array([0.0, 0, 1, -1]), radians), -1
    )
    room = np.where(outward > 0, size - boxes[:, None, :2], boxes[:, None, :2])
    reach = (room / np.maximum(np.abs(outward), 1e-9)).min(axis=2)
    right, left, bottom, top = np.minimum(reach, boxes[:, [2, 2, 3, 3]] / 2).T
    shift = np.column_stack(from_box_frame((right - left) / 2, (bottom - top) / 2, radians[:, 0]))
    return np.column_stack([boxes[:, :2] + shift, left + right, top + bottom, boxes[:, 4]])
