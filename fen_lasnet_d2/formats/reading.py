"""Reading a labelled set in any format."""

import json
import os
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..errors import InputError
from . import competition, ultralytics
from .annotations import LabelledImage, LabelledSet, Problem
from .attaching import Entry, attach_by_file_name, attach_by_written_path, attach_embedded
from .categories import drop_only_class, name_yolo_classes, repeated_texts
from .completing import complete
from .listing import LabelFile, unread_kind
from .locating import SetFiles, images_beside, locate
from .pdf_pages import read_pages
from .problems import explaining_errors
from .sniffing import FORMATS, recognise

Source = str | os.PathLike[str]


def read_set(
    source: Source,
    format: str | None = None,
    images: Source | None = None,
    need_images: bool = True,
    results_for: LabelledSet | None = None,
) -> LabelledSet:
    """Read labels and pair them with their images. An unreadable label raises `InputError`.

    Args:
        source: a folder, a zip, one label file, a PDF, or an Ultralytics `data.yaml`.
        format: a key of `FORMATS`, where the set alone does not settle it.
        images: the folder of images, if it is not in or beside `source`.
        need_images: report labels whose image is not found.
        results_for: the labels that these are results for. They lend YOLO results their images'
            sizes and their class names.
    """
    labelled = inspect_set(source, format, images, need_images, results_for)
    if fatal := [problem for problem in labelled.problems if problem.fatal]:
        more = f" (and {len(fatal) - 1} more: see `fen-lasnet check`)" if fatal[1:] else ""
        raise InputError(fatal[0].message + more, fatal[0].place)
    return labelled


def inspect_set(
    source: Source,
    format: str | None = None,
    images: Source | None = None,
    need_images: bool = True,
    results_for: LabelledSet | None = None,
) -> LabelledSet:
    """As `read_set`, but unreadable labels are listed among the problems."""
    source = Path(source)
    files = locate(source, Path(images) if images else None)
    result = _recognise(source, files, format)
    # Absurd coordinates overflow on their way to being reported.
    with np.errstate(all="ignore"):
        entries = _parse(files.labels, result)
        entries = _attach(entries, source, files, result, need_images)
        _interpret(entries, result, results_for)
        complete(result, entries, files, source, need_images, results_for)
    return result


def _recognise(source: Path, files: SetFiles, format: str | None) -> LabelledSet:
    """An empty set in the right format. `files` is left with only the labels in that format."""
    format, pdfs = format or ("yolo" if files.is_described else None), files.pdfs()
    try:
        format, labels = recognise(files.labels, format, pdfs, len(files.pictures) - len(pdfs))
    except InputError as error:
        raise InputError(error.cause, source) from None
    files.labels = [
        each for each in labels if format != "yolo" or not ultralytics.is_companion(each)
    ]
    if not files.labels:
        hint = unread_kind(source) or f"the formats are {', '.join(FORMATS)}"
        raise InputError(f"no labels found; {hint}", source)
    names = ultralytics.described_names(source) if files.is_described else {}
    return LabelledSet(format, notes=files.notes, class_names=names)


def _parse(labels: list[LabelFile], result: LabelledSet) -> list[Entry]:
    format, entries = FORMATS[result.format], []

    def noting_errors(place: str) -> explaining_errors:
        return explaining_errors(place, result.format, result.problems)

    for file in labels:
        with noting_errors(path := str(file.path)):
            if format.region_line:
                entry = Entry(LabelledImage("", []), file, path)
                for place, line in format.join_lines(file.lines()):
                    with explaining_errors(place, result.format, entry.unread):
                        entry.image.regions.append(format.region_line(line, place))
                entries.append(entry)
            elif format.image_line:
                for place, line in file.lines():
                    with noting_errors(place):
                        entries.append(Entry(format.image_line(line, place), file, place))
            elif format.document:
                found = format.document(json.loads(file.read()), path)
                entries += [Entry(image, file, path) for image in found]
            elif format.pdf_level:
                for page in read_pages(Path(path), str(file.name), format.pdf_level):
                    if isinstance(page, Problem):
                        result.problems.append(page)
                    else:
                        entries.append(Entry(page, file, path))
    if format.pdf_level and not entries:
        result.problems[0] = replace(result.problems[0], fatal=True)
    return entries


def _attach(
    entries: list[Entry], source: Path, files: SetFiles, result: LabelledSet, need_images: bool
) -> list[Entry]:
    """Find each entry's image, and return those that are labels."""
    format = FORMATS[result.format]
    if format.pdf_level:
        return entries
    may_search = not files.has_images() and not files.images
    if format.region_line:
        with nullcontext() if need_images else suppress(InputError):
            files.pictures |= images_beside(source, files.labels) if may_search else {}
        attach_by_file_name(entries, files)
    elif not format.file_for_each_image:
        attach_by_written_path(entries, files)
    else:
        # LabelMe's own record of the path goes stale; the file's name does not.
        attach_by_file_name(entries, files)
        attach_by_written_path(entries, files)
        if may_search and not any(entry.image.path for entry in entries):
            with suppress(InputError):
                files.pictures |= images_beside(source, files.labels)
                attach_by_file_name(entries, files)
        for entry in entries:
            if not entry.image.path and (need_images or not entry.image.size):
                with explaining_errors(entry.place, result.format, result.problems):
                    attach_embedded(entry)

    kept = []
    for entry in entries:
        is_prose = entry.unread and not entry.image.regions and not entry.image.path
        if is_prose and files.has_images():
            result.problems.append(Problem(entry.place, "not labels; skipped"))
        elif entry.doubt:
            result.problems.append(Problem(entry.place, entry.doubt.cause, fatal=True))
        else:
            result.problems += entry.unread
            kept.append(entry)
    return kept


def _interpret(entries: list[Entry], result: LabelledSet, results_for: LabelledSet | None) -> None:
    """Settle what only the set as a whole can show: its scores and its classes."""
    regions = [region for entry in entries for region in entry.image.regions]
    if result.format == "yolo":
        name_yolo_classes(entries, result, results_for.class_names if results_for else {})
    elif FORMATS[result.format].region_line and not any(
        entry.file.name.name.lower().startswith("gt_") for entry in entries
    ):
        competition.take_scores(regions)
    # COCO's reader has done this, and our own results name a class only where there are several.
    if result.format not in ("coco", "jsonl"):
        drop_only_class(regions, list(result.class_names.values()))
    if result.format == "labelme" and (texts := repeated_texts(regions)):
        result.notes.append(
            f"the labels ({', '.join(texts)}) are read as text; "
            "if they are classes, pass --format labelme-classes"
        )
