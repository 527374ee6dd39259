"""Lines of coordinates and then text: ICDAR 2011, 2013 and 2015, MLT, and Total-Text."""

import re
from collections.abc import Iterable

import numpy as np
import shapely

from ..errors import InputError
from ..geometry.boxes import Array, bounds, bounds_to_quads, signed_area
from .annotations import Region

NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_GAP = r"(?:\s*,\s*|\s+)"
_UPRIGHT = re.compile(rf"({NUMBER}(?:{_GAP}{NUMBER}){{3}})(?:{_GAP}(.*))?")
_QUAD = re.compile(rf"({NUMBER}(?:{_GAP}{NUMBER}){{7}})(?:{_GAP}(.*))?")
# No coordinate is written with a leading zero, but the groups of 250,000 are.
_POINT = rf"(?!0\d){NUMBER}\s*,\s*(?!0\d){NUMBER}"
_POLYGON = re.compile(rf"({_POINT}(?:\s*,\s*{_POINT})*)(?:\s*,\s*(.*))?")
_SCRIPT = re.compile(
    r"(?:Arabic|Bangla|Chinese|Hindi|Japanese|Korean|Latin|Mixed|None|Symbols)\s*,\s*(.*)"
)


def _split(pattern: re.Pattern[str], line: str, place: str, expected: str) -> tuple[Array, str]:
    match = pattern.fullmatch(line)
    if not match:
        raise InputError(f"expected {expected}, not {line[:60]!r}", place)
    return np.array(match[1].replace(",", " ").split(), np.float64), match[2] or ""


def parse_upright(line: str, place: str) -> Region:
    numbers, text = _split(_UPRIGHT, line, place, 'left, top, right, bottom, "text"')
    if is_quad(line):
        raise InputError("expected an upright box, as in the rest of the set, not a quad", place)
    if len(text) > 1 and text[0] == text[-1] == '"':
        text = text[1:-1].replace('\\"', '"')
    return Region.labelled(bounds_to_quads(bounds(numbers.reshape(1, 2, 2))), text, place)


def parse_quad(line: str, place: str) -> Region:
    return Region.labelled(*_split(_QUAD, line, place, "x1,y1,...,x4,y4,text"), place)


def parse_mlt(line: str, place: str) -> Region:
    numbers, rest = _split(_QUAD, line, place, "x1,y1,...,x4,y4,script,text")
    return Region.labelled(numbers, rest.partition(",")[2].lstrip(), place)


def parse_polygon(line: str, place: str) -> Region:
    numbers, text = _split(_POLYGON, line, place, "x1,y1,...,xn,yn,text")
    return Region.labelled(numbers, text, place, ignore=text == "#")


def is_quad(line: str) -> bool:
    return _QUAD.fullmatch(line) is not None


def is_upright(line: str) -> bool:
    return not is_quad(line) and _UPRIGHT.fullmatch(line) is not None


def is_mlt(line: str) -> bool:
    match = _QUAD.fullmatch(line)
    return bool(match and _SCRIPT.fullmatch(match[2] or ""))


def is_long_polygon(line: str) -> bool:
    """Whether the line has more than four corners, and is not a quad with commas in its text."""
    match = _POLYGON.fullmatch(line) if line.count(",") > 9 else None
    if not match:
        return False
    points = parse_polygon(line, "").polygon
    worded = bool(match[2]) and not match[2][0].isdigit()
    # Groups of digits, read as corners, would mostly lie far from the word.
    compact = bool(np.ptp(points, axis=0).max() < 3 * np.ptp(points[:4], axis=0).max())
    return (
        (worded or (compact and len(points) > 5))
        and len(points) > 4
        and bool(shapely.Polygon(points).is_valid)
    )


def integer_quad(quad: Array) -> list[int]:
    """The competition's server wants integers, and refuses a quad that is not clockwise."""
    rounded = np.rint(quad)
    if signed_area(rounded) <= 0 or not shapely.Polygon(rounded).is_valid:
        low = np.floor(quad.min(axis=0))
        high = np.maximum(np.ceil(quad.max(axis=0)), low + 1)
        rounded = bounds_to_quads(np.concatenate([low, high])[None])
    return [int(value) for value in rounded.ravel()]


def to_quad_lines(regions: Iterable[Region]) -> str:
    """The text of one ICDAR 2015 file."""
    return "".join(_to_line(integer_quad(region.quad()), region.label) for region in regions)


def to_upright_lines(regions: Iterable[Region]) -> str:
    """The text of one ICDAR 2013 file."""
    lines = []
    for region in regions:
        quoted = region.label and '"{}"'.format(region.label.replace('"', '\\"'))
        lines.append(
            _to_line(np.rint(bounds(region.polygon[None])[0]).astype(int).tolist(), quoted)
        )
    return "".join(lines)


def _to_line(numbers: list[int], text: str) -> str:
    fields = [*map(str, numbers), " ".join(text.splitlines())]
    return ",".join(fields if text else fields[:-1]) + "\n"
