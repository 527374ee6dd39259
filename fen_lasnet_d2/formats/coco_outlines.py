"""The outline of one COCO annotation, from the most exact shape that it gives."""

from typing import Any

import numpy as np
import shapely

from ..errors import InputError
from ..geometry.boxes import Array, bounds, bounds_to_quads, boxes_to_quads
from ..images import MAX_PIXELS
from .fields import to_points
from .repair import corners_from

# Where COCO-Text's two versions, TextOCR and AdelaiDet keep a flat list of corners.
_POLYGON_KEYS = ("mask", "polygon", "points", "polys")
_MISFIT = "the mask's runs do not fit its size"
_CURVE_POINTS = 8
# Just enough to take the steps out of a slanting edge.
_MASK_TOLERANCE = 1.0


def outline(note: dict[str, Any]) -> Array:
    """(K, 2) corners. A shape in several pieces gives its hull."""
    points = _segmentation(note.get("segmentation"))
    if points is None:
        key = next((key for key in _POLYGON_KEYS if note.get(key)), None)
        if key:
            points = to_points(note[key])
        elif note.get("bezier_pts"):
            points = _curves(to_points(note["bezier_pts"]))
        else:
            points = _box(note["bbox"])
    attributes = note.get("attributes")
    degrees = float(attributes.get("rotation") or 0) if isinstance(attributes, dict) else 0
    return _turned(points, degrees) if degrees else points


def _segmentation(parts: Any) -> Array | None:
    if isinstance(parts, dict):
        return _trace(parts)
    if not parts:
        return None
    if isinstance(parts[0], int | float) or all(len(part) == 2 for part in parts):
        return to_points(parts)  # One polygon, without the list around it
    pieces = [to_points(part) for part in parts if len(part)]
    if len(pieces) < 2:
        return pieces[0] if pieces else None
    points = np.concatenate(pieces)
    hull = shapely.MultiPoint(points).convex_hull
    return corners_from(hull, points[0]) if hull.area else points


def _trace(runs: dict[str, Any]) -> Array | None:
    """The edge of a run-length mask, from its top left."""
    from pycocotools import mask

    height, width = map(int, runs["size"])
    counts = runs["counts"]
    if min(height, width) < 1 or height * width > MAX_PIXELS:
        raise InputError(f"expected a mask of an image's size, not {width}x{height}")
    if isinstance(counts, list):
        # pycocotools trusts the runs to fill its buffer exactly.
        if min(counts) < 0 or sum(counts) != height * width:
            raise InputError(_MISFIT)
        runs = mask.frPyObjects({"size": [height, width], "counts": counts}, height, width)
    pixels = mask.decode(runs)
    if np.count_nonzero(pixels) != mask.area(runs):
        raise InputError(_MISFIT)
    columns, rows = np.nonzero(np.diff(pixels.T, axis=1, prepend=np.uint8(0), append=np.uint8(0)))
    if not len(rows):
        return None
    strips = shapely.box(columns[::2], rows[::2], columns[::2] + 1, rows[1::2])
    shape = shapely.union_all(strips)
    whole = shape if isinstance(shape, shapely.Polygon) else shape.convex_hull
    smooth = shapely.Polygon(whole.exterior).simplify(_MASK_TOLERANCE)
    return corners_from(smooth, np.array(shape.bounds[:2]))


def _curves(controls: Array) -> Array:
    """Two cubic Bézier curves: the top edge, then the bottom edge back."""
    t = np.linspace(0, 1, _CURVE_POINTS)[:, None]
    weights = np.array([1, 3, 3, 1]) * t ** np.arange(4) * (1 - t) ** np.arange(3, -1, -1)
    return (weights @ controls.reshape(2, 4, 2)).reshape(-1, 2)


def _box(bbox: Any) -> Array:
    if len(bbox) != 4:
        # Tools that add an angle agree on neither its unit, its sign nor the point before it.
        raise InputError(f"expected a bbox of x, y, width and height, not {len(bbox)} numbers")
    corner, size = to_points(bbox)
    return bounds_to_quads(np.concatenate([corner, corner + size])[None])[0]


def _turned(points: Array, degrees: float) -> Array:
    """CVAT gives a rectangle as it was before it turned, clockwise, about its centre."""
    upright = bounds(points[None])
    if len(points) != 4 or not np.isin(points, upright).all():
        return points
    low, high = upright.reshape(2, 2)
    return boxes_to_quads(np.array([[*(low + high) / 2, *(high - low), -degrees]]))[0]
