"""PaddleOCR and PPOCRLabel: each line is an image's path, a tab, and a JSON list of regions."""

import json
import re

from ..errors import InputError
from .annotations import LabelledImage, Region, plain_numbers

_LINE = re.compile(r"([^\t]+)\t\s*(\[.*)")


def is_line(line: str) -> bool:
    return _LINE.fullmatch(line) is not None


def parse_line(line: str, place: str) -> LabelledImage:
    match = _LINE.fullmatch(line)
    if not match:
        raise InputError(f"expected a path, a tab and a JSON list, not {line[:60]!r}", place)
    regions = []
    for number, entry in enumerate(json.loads(match[2]), 1):
        text = str(entry.get("transcription") or "")
        ignore = bool(entry.get("difficult")) or text == "*"
        regions.append(Region.labelled(entry["points"], text, f"{place}: region {number}", ignore))
    return LabelledImage(match[1].strip(), regions)


def to_line(image: LabelledImage) -> str:
    if re.search(r"[\t\r\n]", image.name):
        raise InputError("PaddleOCR labels cannot name a path with a tab or line break", image.name)
    entries = [
        {"transcription": region.label, "points": plain_numbers(region.polygon), "difficult": False}
        for region in image.regions
    ]
    return f"{image.name}\t{json.dumps(entries, ensure_ascii=False)}"
