"""The outlines of text that bends: a top edge from the text's start, then a bottom edge back."""

import numpy as np
import shapely
from numpy.typing import NDArray

from .boxes import Array, Mask, boxes_to_quads, enclosing_boxes, turn_quarters

# (N,): a (2K, 2) outline for each text that bends, and None for each that is straight.
Curves = NDArray[np.object_]


def no_curves(count: int) -> Curves:
    return np.full(count, None, object)


def is_bent(curves: Curves) -> Mask:
    return np.array([curve is not None for curve in curves.tolist()], bool)


def edges(outline: Array) -> tuple[Array, Array]:
    """The top and the bottom edge, each from the text's start."""
    half = len(outline) // 2
    return outline[:half], outline[half:][::-1]


def box_around(outline: Array) -> Array:
    """The smallest (5,) box, with its width running from the text's start toward its end."""
    top, bottom = edges(outline)
    dx, dy = top[-1] + bottom[-1] - top[0] - bottom[0]
    box = enclosing_boxes([outline])
    return turn_quarters(box, np.round((np.degrees(np.arctan2(-dy, dx)) - box[:, 4]) / 90))[0]


def to_polygons(boxes: Array, curves: Curves) -> list[Array]:
    """Each text's outline if it bends, and otherwise its box's quad."""
    quads = boxes_to_quads(boxes)
    return [quad if curve is None else curve for quad, curve in zip(quads, curves, strict=True)]


def to_shapes(boxes: Array, curves: Curves) -> NDArray[np.object_]:
    shapes = shapely.polygons(boxes_to_quads(boxes))
    for n in np.flatnonzero(is_bent(curves)):
        shapes[n] = shapely.make_valid(shapely.Polygon(curves[n]))
    return shapes
