"""MSRA-TD500: `index difficult x y width height radians`."""

import re

import numpy as np

from ..errors import InputError
from ..geometry.boxes import boxes_to_quads
from .annotations import Region
from .competition import NUMBER

_LINE = re.compile(rf"\d+\s+[01](?:\s+{NUMBER}){{5}}")


def is_line(line: str) -> bool:
    return _LINE.fullmatch(line) is not None


def parse_line(line: str, place: str) -> Region:
    if not is_line(line):
        raise InputError(f"expected index difficult x y w h radians, not {line[:60]!r}", place)
    _, difficult, x, y, width, height, radians = map(float, line.split())
    # (x, y) is the top-left corner before the box turns, clockwise, about its centre.
    box = np.array([[x + width / 2, y + height / 2, width, height, -np.degrees(radians)]])
    return Region.labelled(boxes_to_quads(box), "", place, ignore=bool(difficult))
