"""Telling the formats with a text file for each image apart, by the weight of their lines."""

import contextlib
import re
from collections import Counter
from collections.abc import Callable
from itertools import islice

from ..errors import InputError
from . import competition, polygons, td500, yolo
from .competition import GAP, NUMBER
from .listing import LabelFile

# Five to seven numbers whose last ones are not a price's or a thousand's groups of digits.
_ODD_BOX = re.compile(rf"(?:{NUMBER}{GAP}){{4}}(?!\d+,\d{{2,3}}\b)(?:{NUMBER}{GAP})+{NUMBER}")
_YOLO_IN_PIXELS, _UNKNOWN_BOX = "yolo in pixels", "unknown box"
# From the most particular to the least: a line counts for the first that it fits.
_LINE_TESTS: dict[str, Callable[[str], object]] = {
    "yolo": yolo.is_line,
    "td500": td500.is_line,
    _YOLO_IN_PIXELS: yolo.is_in_pixels,
    "totaltext": polygons.is_total_text,
    "ctw1500": polygons.is_ctw,
    "mlt": competition.is_mlt,
    "rctw": competition.is_rctw,
    "icdar2015": competition.is_quad,
    _UNKNOWN_BOX: _ODD_BOX.fullmatch,
    "icdar2013": competition.is_upright,
}
_FILES_TRIED, _LINES_TRIED = 200, 200
_LONG_LINES_TRIED = 400
# Polygon sets hold many four-cornered words, so a few longer ones settle it.
_POLYGON_SHARE, _POLYGON_LINES = 0.05, 3


def vote(files: list[LabelFile]) -> str | None:
    """The format that most lines fit, if any. Where the lines leave doubt, raises `InputError`."""
    ballots = {name: list[str]() for name in _LINE_TESTS}
    for file in files[:: len(files) // _FILES_TRIED + 1]:
        with contextlib.suppress(InputError):  # Reading the file will report it.
            for _, line in islice(file.lines(), _LINES_TRIED):
                if name := next((name for name, fits in _LINE_TESTS.items() if fits(line)), None):
                    ballots[name].append(line)
    # A tie goes to the more particular format: a damaged quad also reads as an upright box.
    winner = max(ballots, key=lambda name: len(ballots[name]))
    if not (lines := ballots[winner]):
        return None
    if winner == _YOLO_IN_PIXELS:
        raise _undecided(
            lines[0], "looks like YOLO in pixels, but YOLO takes fractions of the size"
        )
    if winner == _UNKNOWN_BOX:
        if ballots["icdar2015"]:
            return "icdar2015"
        raise _undecided(lines[0], "has too many numbers for an upright box and too few for a quad")
    if winner == "icdar2013":
        inside_out = list(filter(competition.is_inside_out, lines))
        if len(inside_out) > max(len(lines) / 3, 2):
            raise _undecided(inside_out[0], "looks like x,y,width,height, which is not read")
    if winner == "icdar2015" and _holds_polygons(files, len(lines)):
        return "polygons"
    return winner


def _holds_polygons(files: list[LabelFile], line_count: int) -> bool:
    """Every file is searched, since one polygon that was missed would be cut to a wrong quad."""
    verdicts: Counter[bool | None] = Counter()
    example = ""
    for file in files:
        with contextlib.suppress(InputError):
            for line in polygons.TEN_NUMBERS.findall(file.read())[:_LINES_TRIED]:
                verdicts[is_long := polygons.is_long_polygon(line.strip())] += 1
                example = line.strip() if is_long else example
        if min(verdicts[True], verdicts[True] - verdicts[False]) >= _LONG_LINES_TRIED:
            break
    # Among many texts that start with numbers, a few pass for corners by chance.
    if not verdicts[True] or verdicts[True] < verdicts[False] / 4:
        return False
    enough = min(_POLYGON_SHARE * line_count, _POLYGON_LINES)
    if verdicts[True] >= max(enough, verdicts[False]):
        return True
    raise InputError(
        f"{example[:80]!r} may be a polygon, or a quad whose text starts with numbers; "
        "choose with --format polygons or --format icdar2015"
    )


def _undecided(line: str, doubt: str) -> InputError:
    return InputError(f"{line[:60]!r} {doubt}; if it is in a known format, name it with --format")
