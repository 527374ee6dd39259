"""COCO JSON, as COCO, CVAT, Roboflow, COCO-Text and TextOCR write it."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from ..errors import InputError
from ..geometry.boxes import bounds, signed_area
from .annotations import LabelledImage, Region, count_categories, plain_numbers
from .coco_outlines import outline
from .fields import to_flag, to_name, to_score, to_size, to_text
from .problems import explaining_errors

__all__ = ["is_document", "outline", "read_document", "write_document"]

_TEXT_KEYS = ("text", "transcription", "utf8_string")
_ONLY_CLASS = "text"


def is_document(document: Any) -> bool:
    keys = document.keys() if isinstance(document, dict) else set()
    return {"images", "annotations"} <= keys or {"imgs", "anns"} <= keys


def read_document(document: Any, place: str) -> Iterator[LabelledImage]:
    if "anns" in document:
        entries, notes = list(document["imgs"].values()), list(document["anns"].values())
    else:
        entries, notes = document["images"], document["annotations"]
    root = document["info"].get("image_root") if isinstance(document.get("info"), dict) else None
    images = {}
    for entry in entries:
        name = to_name(entry["file_name"])
        path = Path(place).parent / root / name if root else None
        size = to_size(entry.get("width"), entry.get("height"))
        images[str(entry["id"])] = LabelledImage(name, [], path, size)
    if len(images) < len(entries):
        raise InputError("two images have the same id", place)

    names = _class_names(document.get("categories") or [], notes)
    for number, note in enumerate(notes, 1):
        where = f"{place}: annotation {note.get('id', number)}"
        with explaining_errors(where, "coco"):
            if str(note["image_id"]) not in images:
                raise InputError(f"names image {note['image_id']!r}, which is not listed")
            region = _to_region(note, where)
            region.category = names.get(str(note.get("category_id")), "")
            images[str(note["image_id"])].regions.append(region)
    yield from images.values()


def _class_names(categories: list[Any], notes: list[Any]) -> dict[str, str]:
    """By id. Empty for a set with one category."""
    used = {str(note["category_id"]) for note in notes if "category_id" in note}
    # Roboflow lists the project itself as a category, above the real ones.
    groups = {each.get("supercategory") for each in categories}
    names = {key: to_text(key) for key in used} | {
        str(each["id"]): to_text(each.get("name") or each["id"])
        for each in categories
        if str(each["id"]) in used or each.get("name") not in groups
    }
    return names if len(set(names.values())) > 1 else {}


def _to_region(note: dict[str, Any], place: str) -> Region:
    attributes = note.get("attributes")
    fields = attributes | note if isinstance(attributes, dict) else note
    text = next(filter(None, (to_text(fields.get(key)) for key in _TEXT_KEYS)), "")
    # COCO-Text's mark for what cannot be read, and TextOCR's.
    illegible = note.get("legibility") == "illegible" or ("points" in note and text == ".")
    ignore = any(to_flag(fields.get(key)) for key in ("iscrowd", "ignore", "difficult"))
    region = Region.labelled(outline(note), text, place, ignore or illegible)
    region.score = to_score(note.get("score"))
    return region


def write_document(images: Iterable[LabelledImage], file: TextIO, root: str | None) -> None:
    """`root` leads from the file's folder to the one that the images' names start in."""
    images = list(images)
    names = sorted(count_categories(image.regions for image in images)) or [_ONLY_CLASS]
    ids = {name: number for number, name in enumerate(names, 1)}
    entries: list[dict[str, Any]] = []
    notes: list[dict[str, Any]] = []
    for image_id, image in enumerate(images, 1):
        width, height = image.known_size()
        entries.append({"id": image_id, "file_name": image.name, "width": width, "height": height})
        for region in image.regions:
            # A don't-care region holds for every class, so it needs no category of its own.
            name = region.category or (names[0] if region.ignore else _ONLY_CLASS)
            category_id = ids.setdefault(name, len(ids) + 1)
            keys = {"id": len(notes) + 1, "image_id": image_id, "category_id": category_id}
            notes.append(keys | _to_note(region))
    categories = [{"id": number, "name": name} for name, number in ids.items()]
    info = {"image_root": root} if root else {}
    document = {"info": info, "images": entries, "annotations": notes, "categories": categories}
    file.write(json.dumps(document))


def _to_note(region: Region) -> dict[str, Any]:
    upright = bounds(region.polygon[None])[0]
    note = {
        "segmentation": [plain_numbers(region.polygon.ravel())],
        "bbox": plain_numbers(np.concatenate([upright[:2], upright[2:] - upright[:2]])),
        "area": round(abs(float(signed_area(region.polygon))), 3),
        "iscrowd": int(region.ignore),
        "text": region.text,
    }
    return note if region.score is None else note | {"score": region.score}
