"""The last step of reading: labels are brought into their images' pixels, and checked as a set."""

import os
from collections import defaultdict
from functools import cache
from pathlib import Path

from ..errors import InputError
from ..images import Picture, pages
from . import ultralytics
from .annotations import LabelledImage, LabelledSet, Problem
from .attaching import Entry
from .frames import to_displayed, to_pixels
from .listing import is_pdf
from .locating import SetFiles
from .pages import page_of, split_page, title
from .pairing import pair_names, stem_of
from .repair import repair
from .sniffing import FORMATS


def complete(
    result: LabelledSet,
    entries: list[Entry],
    files: SetFiles,
    source: Path,
    need_images: bool,
    results_for: LabelledSet | None,
) -> None:
    """Fill `result` with the entries' images, and with what is wrong in them."""
    entries = _without_repeats(entries, result.problems)
    labelled = {os.path.abspath(entry.image.path) for entry in entries if entry.image.path}
    # A file whose pages are labelled as pictures of their own is not unlabelled.
    labelled |= {split_page(path)[0] for path in labelled}
    unlabelled = [
        LabelledImage(str(name), [], path)
        for name, path in files.pictures.items()
        if not is_pdf(name) and os.path.abspath(path) not in labelled
    ]
    is_whole = source.is_dir() or files.is_described
    blank = _backgrounds(unlabelled, entries, files) if result.format == "yolo" and is_whole else []
    if blank:
        result.notes.append(
            f"{len(blank)} images have no label file, and count as without text, as in Ultralytics"
        )

    fractions = FORMATS[result.format].frame == "fractions"
    if fractions and results_for:
        _borrow_sizes([entry.image for entry in entries], results_for.images)
        result.images += [entry.image for entry in entries]
    else:
        places = {entry.image: entry.place for entry in entries} | dict.fromkeys(blank, "")
        for image, place in places.items():
            _measure(image, place, result, need_images)
    usable = [image for image in result.images if image.size or not fractions]
    result.problems += repair([region for image in usable for region in image.regions])
    if not FORMATS[result.format].pdf_level:
        result.problems += _unlabelled_pages(result.images)
    skipped = set(unlabelled) - set(blank)
    result.problems += [
        Problem(str(image.path), "has no labels; skipped")
        for image in unlabelled
        if image in skipped
    ]


def _without_repeats(entries: list[Entry], problems: list[Problem]) -> list[Entry]:
    firsts: dict[object, Entry] = {}
    for entry in entries:
        image = entry.image
        key = os.path.abspath(image.path) if image.path else image.name, image.page or 1
        if (first := firsts.setdefault(key, entry)) is not entry:
            message = f"{title(image)} is also labelled in {first.place}"
            problems.append(Problem(entry.place, message, fatal=True))
    return list(firsts.values())


def _backgrounds(
    unlabelled: list[LabelledImage], entries: list[Entry], files: SetFiles
) -> list[LabelledImage]:
    """Where the folders follow Ultralytics' layout, an image with no label file has no text."""
    read = {os.path.abspath(str(file.path.parent)) for file in files.labels}

    @cache
    def is_in_layout(folder: Path) -> bool:
        labels = ultralytics.label_folder(folder)
        return labels.is_dir() if files.is_described else labels != folder and str(labels) in read

    # A label that has lost its image, or could not be read, may be this image's.
    attached = {entry.file for entry in entries if entry.image.path}
    claimed = {stem_of(file.name.stem) for file in files.labels if file not in attached}
    return [
        image
        for image in unlabelled
        if image.path
        and is_in_layout(image.path.parent)
        and stem_of(image.path.name) not in claimed
    ]


def _borrow_sizes(results: list[LabelledImage], truths: list[LabelledImage]) -> None:
    """Fractions fit any copy of an image. A result for no labelled image is left without a size."""
    sizes = {page_of(truth): truth.size for truth in truths}
    matches = pair_names((page_of(each)[0] for each in results), {name for name, _ in sizes})
    for image in results:
        name, page = page_of(image)
        if isinstance(match := matches[name], InputError):
            raise match
        if match and (match, page) in sizes:
            if not (size := sizes[match, page]) and image.path:
                size = Picture(image.path, image.page).size
            if not size:
                raise InputError("YOLO results need their image's size; give --images", image.name)
            to_pixels(image, size)


def _measure(image: LabelledImage, place: str, result: LabelledSet, need_images: bool) -> None:
    """Add the image to the set, unless it is of no use without its file."""
    frame = FORMATS[result.format].frame
    fractions = frame == "fractions"
    try:
        if image.path and not image.error:
            picture = Picture(image.path, image.page)
            result.problems += to_displayed(image, picture, frame)
            if picture.has_unread_pages:
                message = "has several pages, but its labels name none; read as the first page's"
                result.problems.append(Problem(str(image.path), message))
        elif need_images or fractions:
            raise InputError(image.error or f"no image found for {image.name}", place)
    except InputError as error:
        result.problems.append(
            Problem(str(error.place), error.cause, fractions and not need_images)
        )
        image.path = None
        if fractions:
            return
    result.images.append(image)


def _unlabelled_pages(images: list[LabelledImage]) -> list[Problem]:
    labelled = defaultdict(set)
    for image in images:
        if image.path and image.page:
            labelled[image.path].add(image.page)
    problems = []
    for path, numbers in labelled.items():
        try:
            if missing := max(sum(1 for _ in pages(path)) - len(numbers), 0):
                problems.append(
                    Problem(str(path), f"{missing} of its pages have no labels; skipped")
                )
        except InputError as error:
            problems.append(Problem(str(path), error.cause))
    return problems
