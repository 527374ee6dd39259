"""The label formats, and telling which one a set is in."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from ..errors import InputError
from . import coco, competition, jsonl, labelme, paddle, polygons, td500, yolo
from .annotations import LabelledImage, Region
from .frames import Frame
from .listing import LabelFile
from .voting import vote

_Lines = Iterable[tuple[str, str]]


@dataclass(frozen=True)
class Format:
    """A format has one of four readers, by what a line or a file holds.

    Attributes:
        pdf_level: for a PDF's text layer, "words" or "lines".
        join_lines: for a format that wraps a region over several lines.
        file_for_each_image: a label file is named after its image.
    """

    frame: Frame
    region_line: Callable[[str, str], Region] | None = None
    image_line: Callable[[str, str], LabelledImage] | None = None
    document: Callable[[Any, str], Iterator[LabelledImage]] | None = None
    pdf_level: str | None = None
    join_lines: Callable[[_Lines], _Lines] = iter
    file_for_each_image: bool = True


FORMATS = {
    "icdar2013": Format("displayed", competition.parse_upright),
    "icdar2015": Format("displayed", competition.parse_quad),
    "mlt": Format("stored", competition.parse_mlt),
    "rctw": Format("displayed", competition.parse_rctw),
    "polygons": Format("stored", polygons.parse_polygon),
    "totaltext": Format("stored", polygons.parse_total_text, join_lines=polygons.join_total_text),
    "ctw1500": Format("stored", polygons.parse_ctw),
    "td500": Format("stored", td500.parse_line),
    "yolo": Format("fractions", yolo.parse_line),
    "paddle": Format("displayed", image_line=paddle.parse_line, file_for_each_image=False),
    "jsonl": Format("displayed", image_line=jsonl.parse_line, file_for_each_image=False),
    "coco": Format("displayed", document=coco.read_document, file_for_each_image=False),
    "labelme": Format("displayed", document=labelme.read_document),
    "labelme-classes": Format("displayed", document=partial(labelme.read_document, classes=True)),
    "pdf": Format("displayed", pdf_level="words"),
    "pdf-lines": Format("displayed", pdf_level="lines"),
}

_TEXT, _DAMAGED, _OTHER = "text files", "damaged JSON", "other"


def recognise(
    files: list[LabelFile], format: str | None, pdfs: list[LabelFile], image_count: int
) -> tuple[str, list[LabelFile]]:
    """The set's format, and the files that are in it. PDFs count only where nothing else does."""
    if format is not None and format not in FORMATS:
        raise InputError(f"unknown label format {format!r}; choose from {', '.join(FORMATS)}")
    if format and FORMATS[format].pdf_level:
        return format, pdfs
    families = defaultdict(list)
    class_votes: Counter[bool] = Counter()
    for file in files:
        families[_family(file, class_votes)].append(file)
    texts, damaged, others = (families.pop(name, []) for name in (_TEXT, _DAMAGED, _OTHER))

    if format is None:
        found = [*families, *filter(None, [vote(texts)])]
        if len(found) > 1:
            raise InputError(f"holds {' and '.join(found)} labels; choose with --format")
        if not (found or damaged) and len(pdfs) > image_count:
            return "pdf", pdfs
        if others and not (found or texts or damaged):
            raise InputError(
                f"{others[0].name} is not COCO with its images listed, LabelMe, or our JSON lines"
            )
        format = found[0] if found else "labelme" if damaged else "icdar2015"
        if format == "labelme" and class_votes[True] >= max(class_votes[False], 1):
            format = "labelme-classes"
    if FORMATS[format].region_line:
        return format, texts
    if len(files) == 1:
        return format, files
    own = families[format.removesuffix("-classes")]
    return format, own + (damaged if FORMATS[format].document else [])


def _family(file: LabelFile, class_votes: Counter[bool]) -> str:
    """Adds a LabelMe file's votes as it goes, since such a file is slow to read again."""
    suffix = file.name.suffix.lower()
    try:
        text = file.read()
    except InputError:
        text = ""  # Reading the file will report it.
    try:
        document = json.loads(text) if suffix == ".json" else None
    except (ValueError, RecursionError):
        document = None
    if coco.is_document(document):
        return "coco"
    if labelme.is_document(document):
        class_votes += labelme.class_votes(document)
        return "labelme"
    first = text.lstrip().partition("\n")[0].strip()
    if jsonl.is_line(first) or suffix == ".jsonl":
        return "jsonl"
    if paddle.is_line(first):
        return "paddle"
    if suffix != ".json":
        return _TEXT
    return _DAMAGED if document is None else _OTHER
