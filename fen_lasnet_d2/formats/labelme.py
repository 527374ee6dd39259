"""LabelMe and X-AnyLabeling: a JSON file for each image. A shape's label is its text or class."""

import base64
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..errors import InputError
from ..geometry.boxes import Array, bounds, bounds_to_quads
from .annotations import DONT_CARE, LabelledImage, Region, plain_numbers
from .fields import to_flag, to_name, to_points, to_score, to_size, to_text
from .problems import explaining_errors

# LabelMe refuses a shape with an empty label, and X-AnyLabeling labels every word so.
_NO_TEXT = "text"
# Both tools keep keys that they do not know.
_CLASSES_MARK = "labelsAreClasses"
_OUTLINES = ("polygon", "quadrilateral", "rotation", "oriented_rectangle", "linestrip")
_WITHOUT_AREA = ("point", "points", "line")


def is_document(document: Any) -> bool:
    return isinstance(document, dict) and "shapes" in document


def class_votes(document: Any) -> Counter[bool]:
    """How many shapes speak for labels that are classes (True) and for labels that are text."""
    shapes = document["shapes"] if isinstance(document["shapes"], list) else []
    marked = bool(document.get(_CLASSES_MARK))
    return Counter(
        marked or bool(shape.get("description"))
        for shape in shapes
        if isinstance(shape, dict) and shape.get("label") not in (_NO_TEXT, DONT_CARE)
    )


def read_document(document: Any, place: str, classes: bool = False) -> Iterator[LabelledImage]:
    """With `classes`, a shape's label is its class, and its description is its text."""
    regions = []
    for number, shape in enumerate(document["shapes"], 1):
        with explaining_errors(where := f"{place}: shape {number}", "labelme"):
            regions.append(_to_region(shape, where, classes))
    size = to_size(document.get("imageWidth"), document.get("imageHeight"))
    yield LabelledImage(to_name(document.get("imagePath") or ""), regions, size=size)


def embedded_image(document: Any) -> bytes:
    """The image file that the document holds, or nothing."""
    return base64.b64decode(document.get("imageData") or "")


def _to_region(shape: dict[str, Any], place: str, classes: bool) -> Region:
    label, description = to_text(shape.get("label")), to_text(shape.get("description"))
    is_placeholder = label == _NO_TEXT and (
        description or shape.get("untranscribed") or "difficult" in shape
    )
    is_class = classes and label != DONT_CARE
    difficult = to_flag(shape.get("difficult") or (shape.get("flags") or {}).get("difficult"))
    text = description if is_class or is_placeholder else label
    region = Region.labelled(_outline(shape), text, place, difficult)
    region.score, region.category = to_score(shape.get("score")), label if is_class else ""
    return region


def _outline(shape: dict[str, Any]) -> Array:
    points, kind = to_points(shape["points"]), shape.get("shape_type") or "polygon"
    if kind in ("rectangle", "mask"):
        return bounds_to_quads(bounds(points[None]))[0]
    if kind == "circle":
        radius = np.linalg.norm(points[1] - points[0])
        return bounds_to_quads(np.concatenate([points[0] - radius, points[0] + radius])[None])[0]
    if kind not in (*_OUTLINES, *_WITHOUT_AREA):
        raise InputError(f"expected a polygon or a rectangle, not {kind!r}")
    return points


def to_document(image: LabelledImage) -> dict[str, Any]:
    """`image.name` must be the image's path from the folder that the document is saved in."""
    width, height = image.known_size()
    classes = any(region.category for region in image.regions)
    return {
        "version": "5.0.1",
        "flags": {},
        "shapes": [_to_shape(region, classes) for region in image.regions],
        "imagePath": image.name,
        "imageData": None,
        "imageHeight": height,
        "imageWidth": width,
        **({_CLASSES_MARK: True} if classes else {}),
    }


def _to_shape(region: Region, classes: bool) -> dict[str, Any]:
    label = region.category or (region.label if region.ignore or not classes else "")
    return {
        "label": label or _NO_TEXT,
        "points": plain_numbers(region.polygon),
        "group_id": None,
        "shape_type": "polygon",
        "flags": {},
        **({"description": region.label} if classes else {}),
        **({} if label else {"untranscribed": True}),
        **({} if region.score is None else {"score": region.score}),
    }
