"""YOLO: a class, then a box or a polygon in fractions of the image's size, then any confidence."""

import re

from ..errors import InputError
from .annotations import Region
from .competition import NUMBER

_LINE = re.compile(rf"\d{{1,6}}(?:\.0*)?(?:\s++{NUMBER}){{4,}}")
_IN_PIXELS = re.compile(rf"\d(?:\s++{NUMBER}\s++{NUMBER}){{2,}}")


def _split(line: str) -> tuple[list[float], float | None] | None:
    """The coordinates and the confidence, if the line is YOLO's."""
    if not _LINE.fullmatch(line):
        return None
    fields = line.split()[1:]
    if len(fields) == 6 and fields[5].isdigit() and int(fields[5][:9]) > 1:
        fields.pop()  # A tracker's number for the object
    numbers = [float(field) for field in fields]
    score = numbers.pop() if len(numbers) % 2 else None
    fits = all(-1 <= value <= 2 for value in numbers) and 0 <= (score or 0) <= 1
    return (numbers, score) if fits else None


def is_line(line: str) -> bool:
    return _split(line) is not None


def is_in_pixels(line: str) -> bool:
    """Such a line is better refused than read as a box that starts at its class."""
    return _IN_PIXELS.fullmatch(line) is not None and float(line.rsplit(maxsplit=1)[1]) > 1


def parse_line(line: str, place: str) -> Region:
    """The category is the class's number."""
    if not (parts := _split(line)):
        expected = "a class, then cx cy w h or a polygon in fractions of the size"
        raise InputError(f"expected {expected}, not {line[:60]!r}", place)
    numbers, score = parts
    if len(numbers) == 4:
        x, y, width, height = numbers
        left, top, right, bottom = x - width / 2, y - height / 2, x + width / 2, y + height / 2
        numbers = [left, top, right, top, right, bottom, left, bottom]
    region = Region.labelled(numbers, "", place)
    region.score, region.category = score, str(int(float(line.split(maxsplit=1)[0])))
    return region
