"""The label formats, and telling which one a set is in."""

import contextlib
import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from ..errors import InputError
from . import coco, competition, jsonl, labelme, paddle, td500, yolo
from .annotations import LabelledImage, Region
from .frames import Frame
from .listing import LabelFile


@dataclass(frozen=True)
class Format:
    """A format has one of three readers, by what a line or a file holds."""

    frame: Frame
    region_line: Callable[[str, str], Region] | None = None
    image_line: Callable[[str, str], LabelledImage] | None = None
    document: Callable[[Any, str], Iterator[LabelledImage]] | None = None


FORMATS = {
    "icdar2013": Format("displayed", region_line=competition.parse_upright),
    "icdar2015": Format("displayed", region_line=competition.parse_quad),
    "mlt": Format("stored", region_line=competition.parse_mlt),
    "polygons": Format("stored", region_line=competition.parse_polygon),
    "td500": Format("stored", region_line=td500.parse_line),
    "yolo": Format("fractions", region_line=yolo.parse_line),
    "paddle": Format("displayed", image_line=paddle.parse_line),
    "jsonl": Format("displayed", image_line=jsonl.parse_line),
    "coco": Format("displayed", document=coco.read_document),
    "labelme": Format("displayed", document=labelme.read_document),
}

# From the most particular to the least: a line counts for the first that it fits.
_LINE_TESTS = {
    "yolo": yolo.looks_like,
    "td500": td500.is_line,
    "mlt": competition.is_mlt,
    "polygons": competition.is_long_polygon,
    "icdar2015": competition.is_quad,
    "icdar2013": competition.is_upright,
}
_LINES_TRIED = 200
# Polygon sets hold many four-cornered words, so a few longer ones settle it.
_POLYGON_SHARE, _POLYGON_LINES = 0.05, 3
_PER_IMAGE_TEXT = "text files"


def recognise(files: list[LabelFile], format: str | None) -> tuple[str, list[LabelFile]]:
    """The set's format, and the files that are in it."""
    if format is not None and format not in FORMATS:
        raise InputError(f"unknown label format {format!r}; choose from {', '.join(FORMATS)}")
    families = defaultdict(list)
    for file in files:
        families[_family(file)].append(file)
    texts, damaged = families.pop(_PER_IMAGE_TEXT, []), families.pop("damaged JSON", [])
    families.pop("other", None)

    if format is None:
        found = [*families, *filter(None, [_vote(texts)])]
        if len(found) > 1:
            raise InputError(f"holds {' and '.join(found)} labels; choose with --format")
        format = found[0] if found else "labelme" if damaged else "icdar2015"
    if FORMATS[format].region_line:
        return format, texts
    if len(files) == 1:
        return format, files
    return format, families[format] + (damaged if FORMATS[format].document else [])


def _family(file: LabelFile) -> str:
    suffix = file.name.suffix.lower()
    try:
        _, first = next(file.lines(), ("", ""))
    except InputError:
        first = ""  # Reading the file will report it.
    if jsonl.is_line(first) or suffix == ".jsonl":
        return "jsonl"
    if paddle.is_line(first):
        return "paddle"
    if suffix != ".json":
        return _PER_IMAGE_TEXT
    try:
        document = json.loads(file.read())
    except ValueError:
        return "damaged JSON"
    return (
        "coco"
        if coco.is_document(document)
        else "labelme"
        if labelme.is_document(document)
        else "other"
    )


def _vote(files: list[LabelFile]) -> str | None:
    votes: Counter[str] = Counter()
    for file in files[:: len(files) // 200 + 1]:
        with contextlib.suppress(InputError):
            for _, line in islice(file.lines(), _LINES_TRIED):
                votes.update(islice((name for name, fits in _LINE_TESTS.items() if fits(line)), 1))
    if not votes:
        return None
    if votes["polygons"] >= min(_POLYGON_SHARE * votes.total(), _POLYGON_LINES):
        return "polygons"
    # A tie goes to the more particular format: a damaged quad also reads as an upright box.
    return max(_LINE_TESTS, key=lambda name: votes[name])
