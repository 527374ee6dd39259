"""Labelled images as Detectron2's standard dicts, and back."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from detectron2.structures import BoxMode

from ..formats.annotations import LabelledImage, Region
from ..formats.coco import outline
from ..geometry.boxes import Array, bounds, boxes_to_quads
from .line_labels import both_levels
from .ribbons import DONT_CARE, Ribbons, fit_boxes, fit_ribbons

Record = dict[str, Any]

EVERY_CATEGORY = "*"


def categories_of(images: Sequence[LabelledImage]) -> list[str]:
    regions = (region for image in images for region in image.regions)
    return sorted({region.category for region in regions if not region.ignore} - {""})


def to_records(images: Sequence[LabelledImage], categories: Sequence[str] = ()) -> list[Record]:
    return [
        {
            "file_name": str(image.path),
            "image_id": number,
            "width": image.known_size()[0],
            "height": image.known_size()[1],
            "annotations": [to_annotation(region, categories) for region in image.regions],
        }
        | ({"page": image.page} if image.page else {})
        for number, image in enumerate(images, 1)
    ]


def regions_of(record: Record, categories: Sequence[str] = ()) -> list[Region]:
    """The regions of any standard dict: from polygons, masks, or upright or rotated boxes.

    `categories` are its set's `thing_classes`.
    """

    def region(note: dict[str, Any]) -> Region:
        named = note.get("category", categories[note.get("category_id", 0)] if categories else "")
        return Region(
            _polygon(note), note.get("text", ""), bool(note.get("iscrowd")), category=named
        )

    return list(map(region, record.get("annotations", [])))


def of_classes(regions: list[Region], classes: Sequence[str]) -> list[Region]:
    """Without the regions of categories that `MODEL.CLASSES` leaves out.

    Among several classes, text that has none is don't-care.
    """
    if not classes or classes[0] == EVERY_CATEGORY:
        return regions
    return [
        region if region.category or len(classes) == 1 else replace(region, ignore=True)
        for region in regions
        if region.ignore or region.category in ("", *classes)
    ]


def ribbons_of(
    regions: list[Region], classes: Sequence[str] = (), level: str = ""
) -> list[Ribbons]:
    """Given the regions' `level`, the words and the lines. Otherwise the regions as rectangles."""
    regions = of_classes(regions, classes)
    numbers = {name: number for number, name in enumerate(classes)}
    polygons = [region.polygon for region in regions]
    own = np.array(
        [DONT_CARE if r.ignore else numbers.get(r.category, 0) for r in regions], np.intp
    )
    if not level:
        return [Ribbons.of_boxes(*fit_boxes(polygons, own))]
    return both_levels(fit_ribbons(polygons, own, directed=False), level)


def annotations_of(text: Ribbons) -> list[dict[str, Any]]:
    def region(chain: Ribbons) -> Region:
        quads = chain.quads
        outline = np.concatenate([quads[:1, 0], quads[:, 1], quads[::-1, 2], quads[:1, 3]])
        return Region(outline, ignore=bool(chain.classes[0] == DONT_CARE))

    return [to_annotation(region(text.take(chain))) for chain in text.chains()]


def to_annotation(region: Region, categories: Sequence[str] = ()) -> dict[str, Any]:
    return {
        "bbox": bounds(region.polygon[None])[0].tolist(),
        "bbox_mode": BoxMode.XYXY_ABS,
        "category_id": categories.index(region.category) if region.category in categories else 0,
        "category": region.category,
        "segmentation": [region.polygon.ravel().tolist()],
        "iscrowd": int(region.ignore),
        "text": region.text,
    }


def _polygon(note: dict[str, Any]) -> Array:
    if note.get("segmentation"):
        return outline(note)
    if len(note["bbox"]) == 5:
        return np.asarray(boxes_to_quads(np.array([note["bbox"]], np.float64))[0])
    return outline(
        {"bbox": BoxMode.convert(list(note["bbox"]), note["bbox_mode"], BoxMode.XYWH_ABS)}
    )
