"""Finding the half of a set that the user did not name: its images, or its labels."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from ..errors import InputError
from ..images import SUFFIXES, SUFFIXES_WITH_PDF
from . import ultralytics
from .listing import LABEL_SUFFIXES, LabelFile, is_pdf, list_images, list_labels, natural_order
from .pages import split_page
from .pairing import are_other_splits, named_image, shared_words, stem_of

Pictures = dict[PurePosixPath, Path]


@dataclass
class SetFiles:
    """What may belong to a set.

    Attributes:
        root: the folder that the labels' names start in.
        pictures: the images and PDFs, by their names within the set.
        images: the folder of images that the user named.
        is_described: they are what an Ultralytics `data.yaml` lists.
    """

    root: Path
    labels: list[LabelFile]
    pictures: Pictures
    images: Path | None = None
    is_described: bool = False
    notes: list[str] = field(default_factory=list)

    def has_images(self) -> bool:
        return any(not is_pdf(name) for name in self.pictures)

    def pdfs(self) -> list[LabelFile]:
        return [LabelFile(name, path) for name, path in self.pictures.items() if is_pdf(name)]


def locate(source: Path, images: Path | None) -> SetFiles:
    if source.suffix.lower() in ultralytics.YAML_SUFFIXES and source.is_file():
        return _described(source)
    if is_pdf(source) and source.is_file():
        return SetFiles(source.parent, [], {PurePosixPath(source.name): source})
    labels = list_labels(source)
    if images and not images.is_dir():
        raise InputError("no such folder", images)
    is_folder = source.is_dir()
    pictures = list_images(images or source, SUFFIXES_WITH_PDF) if images or is_folder else {}
    files = SetFiles(source if is_folder else source.parent, labels, pictures, images)
    if files.has_images() and all(map(ultralytics.is_companion, labels)):
        files.labels = _labels_beside(source, pictures) or labels
    return files


def images_beside(source: Path, labels: list[LabelFile]) -> Pictures:
    """The images for a file for each image: in the mirrored folder, the parent or a sibling."""
    names = [file.name for file in labels]
    folder = source if source.is_dir() else source.parent
    mirror = ultralytics.mirrored(folder, "labels", "images")
    mirrored = list_images(mirror, SUFFIXES_WITH_PDF) if mirror and mirror.is_dir() else {}
    if _any_named(names, mirrored):
        return mirrored
    found = {}
    for folder, files in _siblings(source):
        pictures = [name for name in files if name.suffix.lower() in SUFFIXES_WITH_PDF]
        if _any_named(names, pictures):
            found[folder] = {name: folder / name for name in pictures}
    match = _only_match(source, list(found), "images")
    return found[match] if match else {}


def _labels_beside(source: Path, pictures: Pictures) -> list[LabelFile]:
    mirror = ultralytics.mirrored(source, "images", "labels")
    mirrored = list_labels(mirror) if mirror and mirror.is_dir() else []
    if _any_named([file.name for file in mirrored], pictures):
        return mirrored
    matches = []
    for folder, files in _siblings(source):
        labels = [name for name in files if name.suffix.lower() in LABEL_SUFFIXES]
        own = [name for name in files if name.suffix.lower() in SUFFIXES_WITH_PDF]
        # Labels that lie beside their own images are not for these.
        stems = {stem_of(name.name) for name in own}
        spare = [name for name in labels if not _names_one_of(name, stems)]
        if _any_named(spare, pictures):
            matches.append(folder)
    match = _only_match(source, matches, "labels")
    return list_labels(match) if match else []


def _any_named(labels: list[PurePosixPath], pictures: Iterable[PurePosixPath]) -> bool:
    pictures = list(pictures)
    stems = {stem_of(name.name) for name in pictures if not is_pdf(name)}
    whole_names = {name.name for name in pictures}
    for label in labels if pictures else ():
        name, page = split_page(named_image(label, stems).name)
        if _names_one_of(label, stems) or (page and name in whole_names):
            return True
    return False


def _names_one_of(label: PurePosixPath, stems: set[str]) -> bool:
    return bool(stems) and stem_of(named_image(label, stems).name) in stems


def _only_match(source: Path, matches: list[Path], kind: str) -> Path | None:
    likeness = {folder: shared_words(source.name, folder.name) for folder in matches}
    most = max(likeness.values(), default=0)
    matches = [folder for folder in matches if likeness[folder] == most]
    if len(matches) > 1:
        names = " and ".join(folder.name for folder in matches[:2])
        raise InputError(f"its {kind} could be in {names}; give the labels, and --images", source)
    return matches[0] if matches else None


def _siblings(source: Path) -> Iterator[tuple[Path, list[PurePosixPath]]]:
    """The folder that holds `source`, and those next to it, each with its own files."""
    source = Path(os.path.abspath(source))
    beside = sorted(source.parent.iterdir()) if os.access(source.parent, os.R_OK) else []
    beside = [each for each in beside if not are_other_splits(source.name, each.name)]
    for folder in [source.parent, *beside]:
        if folder != source and os.path.isdir(folder) and os.access(folder, os.R_OK):
            yield folder, [PurePosixPath(name) for name in sorted(os.listdir(folder))]


def _described(description: Path) -> SetFiles:
    """Every split of a `data.yaml`."""
    splits = ultralytics.list_splits(description)
    pictures = dict.fromkeys(path for paths in splits.values() for path in paths)
    folders = dict.fromkeys(path.parent for path in pictures)
    homes = {each: ultralytics.label_folder(each) for each in folders}
    root = Path(os.path.commonpath([*homes, *homes.values()]))

    def name(path: Path) -> PurePosixPath:
        return PurePosixPath(path.relative_to(root).as_posix())

    labels = []
    for folder, home in homes.items():
        if os.path.isdir(home) and os.path.isdir(folder):
            # A split that lists its images may leave out others in their folder.
            present = [path for path in folder.iterdir() if path.suffix.lower() in SUFFIXES]
            left_out = {path.stem for path in present if path not in pictures}
            paths = sorted(home.glob("[!.]*.[tT][xX][tT]"), key=natural_order)
            labels += [LabelFile(name(path), path) for path in paths if path.stem not in left_out]
    counts = ", ".join(f"{split} {len(paths)}" for split, paths in splits.items())
    notes = [f"images in each split: {counts}; to take one split, give its folder"]
    return SetFiles(root, labels, {name(path): path for path in pictures}, None, True, notes)
