"""Lines that hold a polygon of any length: plain coordinates, CTW1500's, and Total-Text's own."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np
import shapely

from ..errors import InputError
from ..geometry.boxes import Array
from .annotations import Region
from .competition import GAP, NUMBER, split_line

_FIRST_GAPS = re.compile(rf"{NUMBER}({GAP}){NUMBER}({GAP})")
_SEPARATORS = {",": r"\s*+,\s*+", "\t": r" *+\t\s*+", " ": " ++"}
TEN_NUMBERS = re.compile(rf"^[ \t]*+{NUMBER}(?:[ \t,]++{NUMBER}){{9}}.*", re.MULTILINE)
_CTW = re.compile(rf"({NUMBER}(?:{GAP}{NUMBER}){{31}})(?:{GAP}(?![-\d])(.*)|,)?")
_CTW_TEXT_MARK = "####"
_TOTAL_TEXT_START = re.compile(r"x:\s*\[\[")
_TOTAL_TEXT = re.compile(
    r"x:\s*\[\[([^\]]*)\]\],\s*y:\s*\[\[([^\]]*)\]\],\s*ornt:\s*\[[^\]]*\],\s*"
    r"""transcriptions:\s*\[(?:u?(['"])(.*)\3)?\]"""
)


@cache
def _pattern(within: str, between: str) -> re.Pattern[str]:
    """Corners go on only while the separators do, so `12 34 High St` after commas is text."""
    # No coordinate is written with a leading zero, but the groups of 250,000 are.
    point = rf"(?!0\d){NUMBER}{_SEPARATORS[within]}(?!0\d){NUMBER}"
    before_text = GAP if between == " " else f"(?:{_SEPARATORS[',']}|{_SEPARATORS[chr(9)]})"
    return re.compile(rf"({point}(?:{_SEPARATORS[between]}{point})*)(?:{before_text}(.*))?")


def _pattern_for(line: str) -> re.Pattern[str]:
    match = _FIRST_GAPS.match(line)
    gaps = match.groups() if match else (",", ",")
    return _pattern(*(next((mark for mark in ",\t" if mark in gap), " ") for gap in gaps))


def parse_polygon(line: str, place: str) -> Region:
    numbers, text = split_line(_pattern_for(line), line, place, "x1,y1,...,xn,yn,text")
    if len(numbers) == 10 and not text and not _is_outline(numbers.reshape(-1, 2), text):
        # A quad, and a text such as 250,500.
        return Region.labelled(numbers[:8], re.split(GAP, line, maxsplit=8)[-1], place)
    if len(numbers) == 28:  # CTW1500's test set
        text = text.removeprefix(_CTW_TEXT_MARK)
    return Region.labelled(numbers, text, place, ignore=text == "#")


def is_long_polygon(line: str) -> bool | None:
    """For a line with over four pairs of numbers, whether all are corners; otherwise None."""
    match = _pattern_for(line).fullmatch(line)
    points = np.array(re.split(GAP, match[1]) if match else [], np.float64).reshape(-1, 2)
    if not match or len(points) < 5 or not np.abs(points).max() < 1e9:
        return None
    return _is_outline(points, match[2] or "")


def _is_outline(points: Array, text: str) -> bool:
    """Whether the pairs after the fourth are corners, and not the start of a quad's text."""
    start = points[:4]
    sides = np.linalg.norm(start[1:3] - start[:2], axis=1)
    is_box = np.linalg.norm(start[0] + start[2] - start[1] - start[3]) < sides.min() / 4
    if len(points) > 6 and not is_box:
        return True
    # Groups of digits, read as corners, would mostly lie far from the word.
    near = np.ptp(points, axis=0).max() < 3 * np.ptp(start, axis=0).max()
    worded = bool(text) and not text[0].isdigit()
    return bool(near and (worded or len(points) > 5 or not is_box)) and bool(
        shapely.Polygon(points).is_valid
    )


def is_ctw(line: str) -> bool:
    """Offsets span just their box, as 14 more corners of a polygon would not."""
    if not (match := _CTW.fullmatch(line)):
        return False
    numbers = np.array(re.split(GAP, match[1]), np.float64).clip(-1e9, 1e9).reshape(-1, 2)
    size, offsets = numbers[1] - numbers[0], numbers[2:]
    errors = np.abs([offsets.min(axis=0), offsets.max(axis=0) - size])
    return bool((size > 0).all() and (errors <= 2 + size / 10).all())


def parse_ctw(line: str, place: str) -> Region:
    numbers, text = split_line(_CTW, line, place, "left,top,right,bottom and 14 offsets")
    return Region.labelled(numbers[4:].reshape(-1, 2) + numbers[:2], text, place)


def is_total_text(line: str) -> bool:
    return _TOTAL_TEXT_START.match(line) is not None


def join_total_text(lines: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """Total-Text wraps a long entry over several lines. Each comes after its place."""
    entries: list[tuple[str, list[str]]] = []
    for place, line in lines:
        if is_total_text(line) or not entries:
            entries.append((place, []))
        entries[-1][1].append(line)
    return ((place, " ".join(parts)) for place, parts in entries)


def parse_total_text(line: str, place: str) -> Region:
    match = _TOTAL_TEXT.fullmatch(line)
    xs, ys = (match[axis].replace(",", " ").split() if match else [] for axis in (1, 2))
    if not match or len(xs) != len(ys):
        expected = "x: [[...]], as many y: [[...]], ornt: [...], transcriptions: [...]"
        raise InputError(f"expected {expected}, not {line[:60]!r}", place)
    text = match[4] or ""
    return Region.labelled(list(zip(xs, ys, strict=True)), text, place, ignore=text == "#")
