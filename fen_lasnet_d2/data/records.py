"""Labelled images as Detectron2's standard dicts, and back."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from detectron2.structures import BoxMode

from ..formats.annotations import LabelledImage, Region
from ..formats.coco import outline
from ..geometry.boxes import Array, bounds, boxes_to_quads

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
