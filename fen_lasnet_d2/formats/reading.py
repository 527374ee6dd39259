"""Reading a labelled set in any format."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path, PurePosixPath

from ..errors import InputError
from ..images import SUFFIXES, Picture
from .annotations import LabelledImage, LabelledSet, Problem
from .frames import to_displayed
from .listing import LABEL_SUFFIXES, LabelFile, list_images, list_labels
from .pairing import NameIndex, image_name, shared_words, written_path
from .repair import repair
from .sniffing import FORMATS, recognise

Source = str | os.PathLike[str]


def read_set(
    source: Source,
    format: str | None = None,
    images: Source | None = None,
    need_images: bool = True,
) -> LabelledSet:
    """Read labels and pair them with their images. An unreadable label raises `InputError`.

    Args:
        source: a folder, a zip or one label file.
        format: a key of `FORMATS`, where the set alone does not settle it.
        images: the folder of images, if it is not in or beside `source`.
        need_images: report labels whose image is not found.
    """
    labelled = inspect_set(source, format, images, need_images)
    if fatal := [problem for problem in labelled.problems if problem.fatal]:
        more = f" (and {len(fatal) - 1} more: see `fen-lasnet check`)" if fatal[1:] else ""
        raise InputError(fatal[0].message + more, fatal[0].place)
    return labelled


def inspect_set(
    source: Source,
    format: str | None = None,
    images: Source | None = None,
    need_images: bool = True,
) -> LabelledSet:
    """As `read_set`, but unreadable labels are listed among the problems."""
    source = Path(source)
    files = list_labels(source)
    pictures = list_images(Path(images or source)) if images or source.is_dir() else {}
    if pictures and not files:
        files = _labels_beside(source, pictures)
    try:
        format, files = recognise(files, format)
    except InputError as error:
        raise InputError(error.cause, source) from None
    if not files:
        raise InputError(f"no labels found; the formats are {', '.join(FORMATS)}", source)
    if not pictures and not images:
        per_image = FORMATS[format].region_line is not None
        with nullcontext() if need_images else suppress(InputError):
            pictures = _images_beside(source, files) if per_image else {}

    root = source if source.is_dir() else source.parent
    reader = _Reader(LabelledSet(format), pictures, root, Path(images) if images else None)
    for file in files:
        reader.read(file)
    return reader.finish(need_images)


def _only_match(source: Path, matches: list[Path], kind: str) -> Path | None:
    likeness = {folder: shared_words(source.name, folder.name) for folder in matches}
    matches = [folder for folder in matches if likeness[folder] == max(likeness.values())]
    if len(matches) > 1:
        names = " and ".join(folder.name for folder in matches[:2])
        raise InputError(f"its {kind} could be in {names}; give the labels, and --images", source)
    return matches[0] if matches else None


def _siblings(source: Path, suffixes: frozenset[str]) -> Iterator[tuple[Path, list[PurePosixPath]]]:
    """The folders next to `source`, and the one that holds it, each with its own files."""
    source = source.absolute()
    for folder in [source.parent, *sorted(source.parent.iterdir())]:
        if folder != source and folder.is_dir() and os.access(folder, os.R_OK):
            names = map(PurePosixPath, os.listdir(folder))
            yield folder, [name for name in names if name.suffix.lower() in suffixes]


def _labels_beside(source: Path, pictures: dict[PurePosixPath, Path]) -> list[LabelFile]:
    index = NameIndex(pictures)
    matches = [
        folder
        for folder, names in _siblings(source, LABEL_SUFFIXES)
        if any(map(index.find_for_label, names))
    ]
    folder = _only_match(source, matches, "labels")
    return list_labels(folder) if folder else []


def _images_beside(source: Path, files: list[LabelFile]) -> dict[PurePosixPath, Path]:
    found = {}
    for folder, names in _siblings(source, SUFFIXES):
        index = NameIndex(names)
        if any(index.find_for_label(file.name) for file in files):
            found[folder] = {name: folder / name for name in names}
    match = _only_match(source, list(found), "images")
    return found[match] if match else {}


class _Reader:
    """Gathers one set's images and problems, file by file."""

    def __init__(
        self,
        result: LabelledSet,
        pictures: dict[PurePosixPath, Path],
        root: Path,
        images: Path | None,
    ) -> None:
        self.result, self.pictures, self.root, self.images = result, pictures, root, images
        self.format = FORMATS[result.format]
        self.index = NameIndex(pictures)
        self.places: dict[LabelledImage, str] = {}

    def read(self, file: LabelFile) -> None:
        with self._noting_errors(str(file.path)):
            if self.format.region_line:
                self._read_regions(file)
            elif self.format.image_line:
                for place, line in file.lines():
                    with self._noting_errors(place):
                        self._add(self.format.image_line(line, place), file, place)
            elif self.format.document:
                for image in self.format.document(json.loads(file.read()), str(file.path)):
                    # LabelMe's own record of the path goes stale; the file's name does not.
                    beside = self.result.format == "labelme" and self.index.find_for_label(
                        file.name
                    )
                    self._add(image, file, str(file.path), beside or None)

    def _read_regions(self, file: LabelFile) -> None:
        assert self.format.region_line
        name = self.index.find_for_label(file.name)
        image = LabelledImage(str(image_name(file.name)), [])
        known_problems = len(self.result.problems)
        for place, line in file.lines():
            with self._noting_errors(place):
                image.regions.append(self.format.region_line(line, place))
        unread = len(self.result.problems) > known_problems
        if unread and not image.regions and self.pictures and name is None:
            self.result.problems[known_problems:] = [Problem(str(file.path), "not labels; skipped")]
        else:
            self._place(image, self.pictures[name] if name else None, name, str(file.path))

    def _add(
        self, image: LabelledImage, file: LabelFile, place: str, name: PurePosixPath | None = None
    ) -> None:
        """Add an image that its labels name."""
        written = written_path(image.name or str(file.name.with_suffix("")))
        folder = self.root / file.name.parent
        above = folder.absolute().parent
        bases = [folder, above, folder / "images", above / "images", self.root, Path()]
        bases = [self.images] if self.images else bases
        guesses = [self.pictures[name] if name else image.path, *(base / written for base in bases)]
        path = next((guess for guess in guesses if guess and guess.is_file()), None)
        if path is None and (name := self.index.find(file.name.parent / written)):
            path = self.pictures[name]
        if path is None and (folder / written.name).is_file():
            path = folder / written.name
        if path and not name:
            relative = written_path(os.path.relpath(path, self.images or self.root))
            name = relative if relative in self.pictures else None
        image.name = str(written)
        self._place(image, path, name, place)

    def _place(
        self, image: LabelledImage, path: Path | None, name: PurePosixPath | None, place: str
    ) -> None:
        image.path, image.name = path, str(name or image.name)
        self.places[image] = place

    def finish(self, need_images: bool) -> LabelledSet:
        problems = self.result.problems
        first_place: dict[object, str] = {}
        for image, place in self.places.items():
            key = os.path.abspath(image.path) if image.path else image.name
            if key in first_place:
                message = f"{image.name} is also labelled in {first_place[key]}"
                problems.append(Problem(place, message, fatal=True))
                continue
            first_place[key] = place
            self.result.images.append(image)
            self._measure(image, place, need_images)
        problems += repair([region for image in self.result.images for region in image.regions])
        unlabelled = (p for p in self.pictures.values() if os.path.abspath(p) not in first_place)
        problems += [Problem(str(path), "has no labels; skipped") for path in unlabelled]
        return self.result

    def _measure(self, image: LabelledImage, place: str, need_images: bool) -> None:
        problems, fractions = self.result.problems, self.format.frame == "fractions"
        try:
            if image.path and not image.error:
                problems += to_displayed(image, Picture(image.path), self.format.frame)
            elif need_images or fractions:
                raise InputError(image.error or f"no image found for {image.name}", place)
        except InputError as error:
            problems.append(Problem(str(error.place), error.cause, fractions and not need_images))
            image.path = None
            if fractions:
                self.result.images.pop()

    @contextmanager
    def _noting_errors(self, place: str) -> Iterator[None]:
        try:
            yield
            return
        except InputError as error:
            place, cause = str(error.place or place), error.cause
        except json.JSONDecodeError as error:
            cause = f"expected JSON: {error}"
        except KeyError as error:
            cause = f"expected a {error} field"
        except (TypeError, ValueError, AttributeError, IndexError, OverflowError) as error:
            cause = f"expected {self.result.format} labels ({error})"
        self.result.problems.append(Problem(place, cause, fatal=True))
