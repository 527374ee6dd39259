"""Lines of a box's coordinates and then text: ICDAR 2011, 2013 and 2015, MLT and RCTW."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import shapely

from ..errors import InputError
from ..geometry.boxes import Array, bounds, bounds_to_quads, signed_area
from .annotations import DONT_CARE, Region

NUMBER = r"[-+]?(?:\d++(?:\.\d*+)?|\.\d++)(?:[eE][-+]?\d++)?"
GAP = r"(?:\s*+,\s*+|\s++)"
_UPRIGHT = re.compile(rf"({NUMBER}(?:{GAP}{NUMBER}){{3}})(?:{GAP}(.*))?")
_QUAD = re.compile(rf"({NUMBER}(?:{GAP}{NUMBER}){{7}})(?:{GAP}(.*))?")
_SCRIPT = re.compile(
    r"(?:Arabic|Bangla|Chinese|Hindi|Japanese|Korean|Latin|Mixed|None|Symbols)\s*,\s*(.*)"
)
_RCTW_TEXT = re.compile(r'([01])\s*,\s*(".*")')
_SCORE = re.compile(rf"({NUMBER})(?:\s*[,\t]\s*(.*))?")


def split_line(pattern: re.Pattern[str], line: str, place: str, expected: str) -> tuple[Array, str]:
    """The pixel coordinates in the pattern's first group, and the text in its second."""
    match = pattern.fullmatch(line)
    if not match:
        raise InputError(f"expected {expected}, not {line[:60]!r}", place)
    numbers = np.array(match[1].replace(",", " ").split(), np.float64)
    # The first number may be a YOLO class.
    if "." in match[1] and np.abs(numbers[1:]).max() <= 1 and (numbers % 1).any():
        raise InputError(f"expected pixels, but {line[:60]!r} holds fractions, as YOLO does", place)
    return numbers, match[2] or ""


def parse_upright(line: str, place: str) -> Region:
    numbers, text = split_line(_UPRIGHT, line, place, 'left, top, right, bottom, "text"')
    if is_quad(line):
        raise InputError("expected an upright box, as in the rest of the set, not a quad", place)
    return Region.labelled(bounds_to_quads(bounds(numbers.reshape(1, 2, 2))), unquoted(text), place)


def parse_quad(line: str, place: str) -> Region:
    return Region.labelled(*split_line(_QUAD, line, place, "x1,y1,...,x4,y4,text"), place)


def parse_mlt(line: str, place: str) -> Region:
    numbers, rest = split_line(_QUAD, line, place, "x1,y1,...,x4,y4,script,text")
    return Region.labelled(numbers, rest.split(",", 1)[-1].lstrip(), place)


def parse_rctw(line: str, place: str) -> Region:
    expected = 'x1,y1,...,x4,y4,difficult,"text"'
    numbers, rest = split_line(_QUAD, line, place, expected)
    if not (match := _RCTW_TEXT.fullmatch(rest)):
        raise InputError(f"expected {expected}, not {line[:60]!r}", place)
    return Region.labelled(numbers, unquoted(match[2]), place, ignore=match[1] == "1")


def unquoted(text: str) -> str:
    return text[1:-1].replace('\\"', '"') if len(text) > 1 and text[0] == text[-1] == '"' else text


def take_scores(regions: Sequence[Region]) -> None:
    """If every text starts with a confidence, move it to the score. One alone could be a price."""
    parts = []
    for region in regions:
        match = _SCORE.fullmatch(region.text)
        if not match or not 0 <= float(match[1]) <= 1:
            return
        parts.append((match[1], unquoted(match[2] or "")))
    if any("." in score for score, _ in parts):
        for region, (score, text) in zip(regions, parts, strict=True):
            region.score, region.text, region.ignore = float(score), text, text == DONT_CARE


def is_quad(line: str) -> bool:
    return _QUAD.fullmatch(line) is not None


def is_upright(line: str) -> bool:
    return not is_quad(line) and _UPRIGHT.fullmatch(line) is not None


def is_inside_out(line: str) -> bool:
    """Whether an upright box ends before it starts, as most do that give a width and height."""
    match = _UPRIGHT.fullmatch(line)
    left, top, right, bottom = map(float, re.split(GAP, match[1])) if match else (0, 0, 0, 0)
    return right < left or bottom < top


def is_mlt(line: str) -> bool:
    match = _QUAD.fullmatch(line)
    return bool(match and _SCRIPT.fullmatch(match[2] or ""))


def is_rctw(line: str) -> bool:
    match = _QUAD.fullmatch(line)
    return bool(match and _RCTW_TEXT.fullmatch(match[2] or ""))


def integer_quad(quad: Array) -> list[int]:
    """The competition's server wants integers, and refuses a quad that is not clockwise."""
    rounded = np.rint(quad)
    if signed_area(rounded) <= 0 or not shapely.Polygon(rounded).is_valid:
        low = np.floor(quad.min(axis=0))
        high = np.maximum(np.ceil(quad.max(axis=0)), low + 1)
        rounded = bounds_to_quads(np.concatenate([low, high])[None])
    return [int(value) for value in rounded.ravel()]


def to_quad_lines(regions: Iterable[Region], results: bool = False) -> str:
    """The text of one ICDAR 2015 file, of ground truth or of results."""
    return "".join(_to_line(integer_quad(each.quad()), each.label, results) for each in regions)


def to_upright_lines(regions: Iterable[Region], results: bool = False) -> str:
    """The text of one ICDAR 2013 file, of ground truth or of results."""
    lines = []
    for region in regions:
        quoted = region.label and '"{}"'.format(region.label.replace('"', '\\"'))
        numbers = np.rint(bounds(region.polygon[None])[0]).astype(int).tolist()
        lines.append(_to_line(numbers, quoted, results))
    return "".join(lines)


def _to_line(numbers: list[int], text: str, results: bool) -> str:
    """The official scripts want ground truth's last comma even where no text follows."""
    fields = [*map(str, numbers), " ".join(text.splitlines())]
    return ",".join(fields[:-1] if results and not text else fields) + "\n"
