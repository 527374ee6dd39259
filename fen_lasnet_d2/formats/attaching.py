"""Giving each image's labels their image file."""

import json
import os
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from ..errors import InputError
from ..files import cached, checksum, replacing
from ..images import SUFFIXES
from ..saving import kind_of
from . import labelme
from .annotations import LabelledImage, Problem
from .listing import LabelFile, is_pdf
from .locating import SetFiles
from .pages import split_page
from .pairing import Match, named_image, pair_names, stem_of, written_path
from .splits import evenly
from .writing import contained

_PATHS_TRIED = 50


@dataclass(eq=False)
class Entry:
    """One image's labels, and where they were read.

    Attributes:
        unread: its lines that could not be read.
        doubt: why its image could not be chosen.
    """

    image: LabelledImage
    file: LabelFile
    place: str
    unread: list[Problem] = field(default_factory=list)
    doubt: InputError | None = None

    def attach(self, path: Path, name: PurePosixPath | None) -> None:
        self.image.path, self.image.name, self.doubt = path, str(name or self.image.name), None

    def take(self, match: Match, files: SetFiles) -> None:
        if isinstance(match, InputError):
            self.doubt = match
        elif match:
            self.attach(files.pictures[match], match)


def attach_by_file_name(entries: list[Entry], files: SetFiles) -> None:
    """For formats whose files are named after their images. Only a page's name leads to a PDF."""
    images = [
        name
        for name, path in files.pictures.items()
        if not is_pdf(name)
        and not (split_page(name.name)[1] and kind_of(path) in ("drawing", "redaction", "mask"))
    ]
    stems = {stem_of(name.name) for name in images}
    wanted: dict[bool, dict[Entry, PurePosixPath]] = defaultdict(dict)
    pages = {}
    for entry in entries:
        path = named_image(entry.file.name, stems)
        name, page = split_page(str(path))
        if page is None or stem_of(path.name) in stems:
            wanted[False][entry] = path
        else:
            wanted[True][entry] = PurePosixPath(name)
            pages[entry] = page
    for is_page, paths in wanted.items():
        matches = pair_names(paths.values(), files.pictures if is_page else images, one_tree=True)
        for entry, path in paths.items():
            entry.take(matches[path], files)
            # Labels that name their image themselves may yet find it by that name.
            if entry.image.path or not entry.image.name:
                entry.image.name, entry.image.page = entry.image.name or str(path), pages.get(entry)


def attach_by_written_path(entries: list[Entry], files: SetFiles) -> None:
    """For labels that name their image. Those that have theirs already keep it."""
    by_file = defaultdict(list)
    for entry in entries:
        by_file[entry.file].append(entry)
    names = {os.path.abspath(path): name for name, path in files.pictures.items()}
    wanted, known = {}, {}
    for file, own in by_file.items():
        bases = _bases(file, [entry.image.name for entry in own], files)
        for entry in own:
            written = _follow(entry.image, bases)
            wanted[entry] = file.name.parent / written
            if (path := entry.image.path) and (name := names.get(os.path.abspath(path))):
                entry.attach(path, name)
                known[wanted[entry]] = name

    lost = {entry: path for entry, path in wanted.items() if not entry.image.path}
    for of_pdfs in (False, True):
        paths = {each: p for each, p in lost.items() if is_pdf(p) == of_pdfs}
        kin = (name for name in files.pictures if is_pdf(name) == of_pdfs)
        matches = pair_names(paths.values(), kin, known) if paths else {}
        for entry in paths:
            entry.take(matches[lost[entry]], files)
    if not files.pictures:
        _look_beside_labels(lost, {entry.image.path for entry in entries}, files.root)


def attach_embedded(entry: Entry) -> None:
    """A LabelMe file's own copy of its image is saved in the user's cache, to have a path."""
    if data := labelme.embedded_image(json.loads(entry.file.read())):
        written = written_path(entry.image.name)
        suffix = written.suffix if written.suffix.lower() in SUFFIXES else ".png"
        name = contained(f"{entry.file.name.parent / entry.file.name.stem}{suffix}")
        home = os.path.abspath(str(entry.file.path)).removesuffix(str(entry.file.name))
        path = cached(f"embedded/{checksum(os.fsencode(home))}", Path.mkdir) / name
        if not path.is_file() or path.read_bytes() != data:
            with replacing(path) as unfinished:
                unfinished.write_bytes(data)
        entry.image.page = None
        entry.attach(path, name)


def _follow(image: LabelledImage, bases: list[Path]) -> PurePosixPath:
    """Set the image's path to the first file that its name leads to, and return that name."""
    written = written_path(image.name)
    guesses = [image.path, *(base / written for base in bases)]
    image.path = next((guess for guess in guesses if guess and os.path.isfile(guess)), None)
    image.name = str(written)
    name, page = split_page(image.name)
    # Where the picture of a page is gone, the file that it came from will do.
    if page and not image.path and any(os.path.isfile(base / name) for base in bases):
        image.name, image.page = name, page
        return _follow(image, bases)
    return written


def _bases(file: LabelFile, names: list[str], files: SetFiles) -> list[Path]:
    """The folders that a file's paths may lead from, first the one that explains most of them."""
    if files.images:
        return [files.images]
    folder = files.root / file.name.parent
    above = folder.absolute().parent
    # COCO's `annotations/instances_val.json` is for `val` or `images/val`.
    split = re.sub(r"^instances_", "", file.name.stem)
    bases = [folder, above, folder / "images", above / "images", files.root, Path()]
    bases += [base / split for base in bases[:4]]
    tried = [written_path(name) for name in evenly(names, _PATHS_TRIED)]
    if len(tried) < 2:
        return bases
    return sorted(bases, key=lambda base: -sum(os.path.isfile(base / name) for name in tried))


def _look_beside_labels(
    lost: dict[Entry, PurePosixPath], taken: set[Path | None], root: Path
) -> None:
    """A lone label file's folder is not searched, but may hold the images of its stale paths."""
    beside = {entry: root / entry.file.name.parent / path.name for entry, path in lost.items()}
    claims = defaultdict(set)
    for entry, path in beside.items():
        claims[path].add(lost[entry])
    for entry, path in beside.items():
        if len(claims[path]) == 1 and path not in taken and os.path.isfile(path):
            entry.attach(path, None)
