"""Labelled images as Detectron2's standard dicts, and back."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from detectron2.structures import BoxMode

from ..formats.annotations import LabelledImage, Region
from ..formats.coco import outline
from ..geometry.boxes import Array, bounds, boxes_to_quads
from .line_labels import join_words
from .ribbons import DONT_CARE, Ribbons, fit_boxes, fit_ribbons

Record = dict[str, Any]


def to_records(images: Sequence[LabelledImage]) -> list[Record]:
    return [
        {
            "file_name": str(image.path),
            "image_id": number,
            "width": image.known_size()[0],
            "height": image.known_size()[1],
            "annotations": [to_annotation(region) for region in image.regions],
        }
        for number, image in enumerate(images, 1)
    ]


def regions_of(record: Record) -> list[Region]:
    """The regions of any standard dict: from polygons, masks, or upright or rotated boxes."""
    return [
        Region(_polygon(note), note.get("text", ""), bool(note.get("iscrowd")))
        for note in record.get("annotations", [])
    ]


def ribbons_of(record: Record, two_levels: bool = False) -> list[Ribbons]:
    """The words and the lines; or without `two_levels`, the record's own level as rectangles.

    Its `level` says what its annotations are. A record of the corpus holds both `levels` instead.
    """
    if two_levels and "levels" in record:
        return list(record["levels"])
    notes = record.get("annotations", [])
    polygons = [_polygon(note) for note in notes]
    classes = np.array([DONT_CARE if note.get("iscrowd") else 0 for note in notes], np.intp)
    if not two_levels:
        return [Ribbons.of_boxes(*fit_boxes(polygons, classes))]
    own = fit_ribbons(polygons, classes, directed=False)
    return [own.as_dont_care(), own] if record.get("level") == "lines" else [own, join_words(own)]


def annotations_of(text: Ribbons) -> list[dict[str, Any]]:
    def region(chain: Ribbons) -> Region:
        quads = chain.quads
        outline = np.concatenate([quads[:1, 0], quads[:, 1], quads[::-1, 2], quads[:1, 3]])
        return Region(outline, ignore=bool(chain.classes[0] == DONT_CARE))

    return [to_annotation(region(text.take(chain))) for chain in text.chains()]


def to_annotation(region: Region) -> dict[str, Any]:
    return {
        "bbox": bounds(region.polygon[None])[0].tolist(),
        "bbox_mode": BoxMode.XYXY_ABS,
        "category_id": 0,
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
