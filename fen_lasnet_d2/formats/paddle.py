"""PaddleOCR and PPOCRLabel: each line is an image's path, a tab, and a JSON list of regions."""

import json
import re
from typing import Any

from ..errors import InputError
from .annotations import LabelledImage, Region, plain_numbers
from .fields import to_flag, to_name, to_points, to_score, to_text

_LINE = re.compile(r"([^\t]++)\t\s*+(\[\s*+[][{].*)")
_NO_CLASS = "None"


def is_line(line: str) -> bool:
    return _LINE.fullmatch(line) is not None


def parse_line(line: str, place: str) -> LabelledImage:
    match = _LINE.fullmatch(line)
    if not match:
        raise InputError(f"expected a path, a tab and a JSON list, not {line[:60]!r}", place)
    regions = [
        # PaddleOCR's detector writes bare corners.
        _to_region({"points": entry} if isinstance(entry, list) else entry, f"{place}: region {n}")
        for n, entry in enumerate(json.loads(match[2]), 1)
    ]
    return LabelledImage(to_name(match[1].strip()), regions)


def _to_region(entry: dict[str, Any], place: str) -> Region:
    text = to_text(entry.get("transcription"))
    ignore = to_flag(entry.get("difficult")) or text == "*"
    region = Region.labelled(to_points(entry["points"]), text, place, ignore)
    # PPOCRLabel's key for the class, or the one in PaddleOCR's own key-information sets.
    category = to_text(entry.get("key_cls", entry.get("label")))
    region.category = "" if category == _NO_CLASS else category
    region.score = to_score(entry.get("score"))
    return region


def to_line(image: LabelledImage) -> str:
    if re.search(r"[\t\r\n]", image.name):
        raise InputError("PaddleOCR labels cannot name a path with a tab or line break", image.name)
    entries = [
        {
            "transcription": region.label,
            "points": plain_numbers(region.polygon),
            "difficult": False,
            **({"key_cls": region.category} if region.category else {}),
            **({} if region.score is None else {"score": region.score}),
        }
        for region in image.regions
    ]
    return f"{image.name}\t{json.dumps(entries, ensure_ascii=False)}"
