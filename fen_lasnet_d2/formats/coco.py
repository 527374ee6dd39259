"""COCO JSON, with the polygon in `segmentation`, don't-care in `iscrowd`, and `text`."""

import contextlib
import io
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TextIO

import cv2
import numpy as np

from ..errors import InputError
from ..geometry.boxes import Array, bounds, bounds_to_quads, signed_area
from .annotations import LabelledImage, Region, plain_numbers


def is_document(document: Any) -> bool:
    return isinstance(document, dict) and {"images", "annotations"} <= document.keys()


def read_document(document: Any, place: str) -> Iterator[LabelledImage]:
    from pycocotools.coco import COCO

    index = COCO()
    index.dataset = document
    with contextlib.redirect_stdout(io.StringIO()):
        index.createIndex()
    if unknown := index.imgToAnns.keys() - index.imgs.keys():
        raise InputError(f"annotations name image {min(unknown)!r}, which is not listed", place)
    if len(index.imgs) < len(document["images"]):
        raise InputError("two images have the same id", place)
    root = document["info"].get("image_root") if isinstance(document.get("info"), dict) else None
    for image_id, entry in index.imgs.items():
        regions = []
        for note in index.imgToAnns[image_id]:
            region = Region.labelled(
                outline(note),
                str(note.get("text") or ""),
                f"{place}: annotation {note['id']}",
                ignore=bool(note.get("iscrowd")),
            )
            region.score = note.get("score")
            regions.append(region)
        size = (int(entry["width"]), int(entry["height"])) if entry.get("width") else None
        path = Path(place).parent / root / entry["file_name"] if root else None
        yield LabelledImage(entry["file_name"], regions, path, size)


def outline(note: dict[str, Any]) -> Array:
    parts = note.get("segmentation")
    if isinstance(parts, dict):
        from pycocotools import mask

        runs = (
            mask.frPyObjects(parts, *parts["size"]) if isinstance(parts["counts"], list) else parts
        )
        rows, columns = np.nonzero(mask.decode(runs))
        corners = np.column_stack([columns, rows, columns + 1, rows + 1]).astype(np.float64)
        parts = [bounds_to_quads(corners), []] if len(rows) else None
    if not parts:
        x, y, width, height = note["bbox"]
        return bounds_to_quads(np.array([[x, y, x + width, y + height]], np.float64))[0]
    points = np.concatenate([np.reshape(part, (-1, 2)) for part in parts])
    if len(parts) > 1:
        points = cv2.convexHull(points.astype(np.float32))
    return points.reshape(-1, 2).astype(np.float64)


def write_document(images: Iterable[LabelledImage], file: TextIO, root: str | None) -> None:
    """`root` leads from the file's folder to the one that the images' names start in."""
    entries: list[dict[str, Any]] = []
    notes: list[dict[str, Any]] = []
    for image_id, image in enumerate(images, 1):
        width, height = image.known_size()
        entries.append({"id": image_id, "file_name": image.name, "width": width, "height": height})
        for region in image.regions:
            upright = bounds(region.polygon[None])[0]
            note = {
                "id": len(notes) + 1,
                "image_id": image_id,
                "category_id": 1,
                "segmentation": [plain_numbers(region.polygon.ravel())],
                "bbox": plain_numbers(np.concatenate([upright[:2], upright[2:] - upright[:2]])),
                "area": round(abs(float(signed_area(region.polygon))), 3),
                "iscrowd": int(region.ignore),
                "text": region.text,
            }
            notes.append(note if region.score is None else note | {"score": region.score})
    categories = [{"id": 1, "name": "text"}]
    info = {"image_root": root} if root else {}
    document = {"info": info, "images": entries, "annotations": notes, "categories": categories}
    file.write(json.dumps(document))
