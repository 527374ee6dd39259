"""LabelMe: one JSON file for each image. A shape's label is its text."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..errors import InputError
from ..geometry.boxes import Array, bounds, bounds_to_quads
from .annotations import LabelledImage, Region, plain_numbers

# LabelMe refuses a shape with an empty label.
_NO_TEXT = "text"


def is_document(document: Any) -> bool:
    return isinstance(document, dict) and "shapes" in document


def read_document(document: Any, place: str) -> Iterator[LabelledImage]:
    regions = []
    for number, shape in enumerate(document["shapes"], 1):
        where = f"{place}: shape {number}"
        points: Array = np.array(shape["points"], np.float64).reshape(-1, 2)
        kind = shape.get("shape_type") or "polygon"
        if kind in ("rectangle", "mask"):
            points = bounds_to_quads(bounds(points[None]))
        elif kind == "circle":
            radius = np.linalg.norm(points[1] - points[0])
            points = bounds_to_quads(np.concatenate([points[0] - radius, points[0] + radius])[None])
        elif kind not in (
            "polygon",
            "rotation",
            "oriented_rectangle",
            "point",
            "line",
            "linestrip",
        ):
            raise InputError(f"expected a polygon or a rectangle, not {kind!r}", where)
        label = str(shape.get("label") or "")
        if label == _NO_TEXT and shape.get("untranscribed"):
            label = ""
        regions.append(Region.labelled(points, label, where))
        regions[-1].score = shape.get("score")
    size = (
        (int(width), int(document["imageHeight"]))
        if (width := document.get("imageWidth"))
        else None
    )
    yield LabelledImage(document.get("imagePath") or "", regions, size=size)


def to_document(image: LabelledImage) -> dict[str, Any]:
    """`image.name` must be the image's path from the folder that the document is saved in."""
    width, height = image.known_size()
    shapes: list[dict[str, Any]] = [
        {
            "label": region.label or _NO_TEXT,
            "points": plain_numbers(region.polygon),
            "group_id": None,
            "shape_type": "polygon",
            "flags": {},
            **({} if region.label else {"untranscribed": True}),
            **({} if region.score is None else {"score": region.score}),
        }
        for region in image.regions
    ]
    return {
        "version": "5.0.1",
        "flags": {},
        "shapes": shapes,
        "imagePath": image.name,
        "imageData": None,
        "imageHeight": height,
        "imageWidth": width,
    }
