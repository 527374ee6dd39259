"""YOLO oriented boxes: `class x1 y1 ... x4 y4`, in fractions of the image's width and height."""

import re

from ..errors import InputError
from .annotations import Region
from .competition import NUMBER

_LINE = re.compile(rf"\d+(?:\.0*)?(?:\s+{NUMBER}){{8,9}}")
_UPRIGHT_LINE = re.compile(rf"\d+(?:\.0*)?(?:\s+{NUMBER}){{4}}")


def _are_fractions(line: str) -> bool:
    return all(-1 <= float(value) <= 2 for value in line.split()[1:])


def is_line(line: str) -> bool:
    return bool(_LINE.fullmatch(line) or _UPRIGHT_LINE.fullmatch(line)) and _are_fractions(line)


def looks_like(line: str) -> bool:
    """Also a line in pixels, better refused than read as a quad that starts at its class."""
    return is_line(line) or (line.startswith("0 ") and _LINE.fullmatch(line) is not None)


def parse_line(line: str, place: str) -> Region:
    """Plain YOLO's `class cx cy w h` is read too: it would otherwise pass for pixels."""
    if not is_line(line):
        raise InputError(f"expected a class and 8 fractions of the size, not {line[:60]!r}", place)
    numbers = [float(value) for value in line.split()[1:9]]
    if len(numbers) == 4:
        x, y, width, height = numbers
        left, top, right, bottom = x - width / 2, y - height / 2, x + width / 2, y + height / 2
        numbers = [left, top, right, top, right, bottom, left, bottom]
    return Region.labelled(numbers, "", place)
