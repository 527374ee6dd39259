"""Writing a set of labels or results in any output format."""

import json
import os
import re
import zipfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import TextIO

from ..errors import InputError
from ..files import is_occupied, path_from, replacing
from ..images import SUFFIXES, SUFFIXES_WITH_PDF, Picture
from ..saving import page_name, save_picture
from . import coco, competition, jsonl, labelme, paddle
from .annotations import LabelledImage

ONE_FILE = ("jsonl", "coco", "paddle")
FILE_FOR_EACH_IMAGE = ("icdar2015", "icdar2013", "labelme")
OUTPUT_FORMATS = (*ONE_FILE, *FILE_FOR_EACH_IMAGE)
# These name their images for labelling tools, which cannot open a page of a file.
_NEEDS_PAGE_PICTURES = ("coco", "paddle", "labelme")
_MOST_NAME_BYTES = 255
_TAKEN = "exists, and may hold corrections; choose another --output"


def is_folder(output: Path, format: str) -> bool:
    return format in FILE_FOR_EACH_IMAGE and output.suffix.lower() != ".zip"


def check_output(output: Path, format: str, overwrite: bool) -> None:
    """Refuse, before any work, an output that cannot be written or would destroy something."""
    if output.suffix.lower() in SUFFIXES_WITH_PDF:
        raise InputError("names an image; labels go in another file", output)
    if is_folder(output, format):
        if output.is_file():
            raise InputError(f"is a file, but {format} goes in a folder or a .zip", output)
    elif output.is_dir():
        raise InputError(f"is a folder, but {format} goes in one file", output)
    elif is_occupied(output) and not overwrite:
        raise InputError(_TAKEN, output)


def check_name(image: LabelledImage, format: str, output: Path) -> None:
    """Refuse an image whose name this output cannot hold, so that the others can be written."""
    name = page_name(image.name, image.page)
    if format == "paddle" and re.search("[\t\r\n\ud800-\udfff]", _from(output.parent, image)):
        raise InputError("PaddleOCR labels need a UTF-8 path with no tab or line break")
    file_names = [contained(name)] if image.page and format in _NEEDS_PAGE_PICTURES else []
    if is_folder(output, format):
        file_names += label_names(name, format, results=True)
    elif format in FILE_FOR_EACH_IMAGE and re.search("[\ud800-\udfff]", name):
        raise InputError("a zip needs a UTF-8 name")
    if any(len(os.fsencode(each.name)) > _MOST_NAME_BYTES for each in file_names):
        raise InputError("its name is too long to name another file after")


def write_set(
    images: Sequence[LabelledImage],
    format: str,
    output: Path,
    results: bool = False,
    overwrite: bool = False,
) -> None:
    """Nothing is written if anything would be overwritten unasked.

    Args:
        output: a file; or for a format with a file for each image, a folder or a zip.
        results: name the competition's files `res_*` rather than `gt_*`.
    """
    check_output(output, format, overwrite)
    if format in ONE_FILE:
        _write_one_file(images, format, output)
        return
    files = dict(zip(choose_label_names(images, format, results), images, strict=True))
    if len(files) < len(images):
        raise InputError("two images' labels would have the same name", output)
    if not is_folder(output, format):
        _write_zip(files, format, output)
        return
    for name, image in () if overwrite else files.items():
        path = output / name
        if path.exists() and path.read_bytes() != _label_text(image, format, path).encode():
            raise InputError(_TAKEN, path)
    for name, image in files.items():
        write_label_file(image, format, output / name)


def write_label_file(image: LabelledImage, format: str, path: Path) -> None:
    """One image's labels, in a format with a file for each image."""
    text = _label_text(image, format, path)
    _save_page(image, format, path.parent)
    with replacing(path) as partial:
        partial.write_bytes(text.encode())


def label_names(name: str, format: str, results: bool) -> tuple[PurePosixPath, PurePosixPath]:
    """An image's label file, named without the image's suffix and with it."""
    whole = contained(name)
    stem = whole.stem if whole.suffix.lower() in SUFFIXES else whole.name
    pattern = "{}.json" if format == "labelme" else "res_{}.txt" if results else "gt_{}.txt"
    return whole.with_name(pattern.format(stem)), whole.with_name(pattern.format(whole.name))


def choose_label_names(
    images: Sequence[LabelledImage], format: str, results: bool
) -> list[PurePosixPath]:
    """An image's suffix stays in the name only where another image has the same stem."""
    pairs = [label_names(page_name(image.name, image.page), format, results) for image in images]
    uses = Counter(str(short).casefold() for short, _ in pairs)
    return [short if uses[str(short).casefold()] == 1 else long for short, long in pairs]


def contained(name: str) -> PurePosixPath:
    """An image's name from a label file, as a path that cannot lead out of a folder."""
    parts = [part.replace(":", "_") for part in PurePosixPath(name).parts if part.strip("./")]
    return PurePosixPath(*parts or ["_"])


def _write_one_file(images: Sequence[LabelledImage], format: str, output: Path) -> None:
    folder = output.parent
    if format in _NEEDS_PAGE_PICTURES:
        for image in images:
            _save_page(image, format, folder / contained(image.name).parent)
        images = [_as_picture(image, folder / contained(image.name).parent) for image in images]
    with replacing(output) as partial, partial.open("w", encoding="utf-8") as file:
        if format == "coco":
            _write_coco(images, file, folder)
        else:
            is_ours = format == "jsonl"
            root = folder if is_ours else _paddle_root(images, folder)
            to_line = jsonl.to_line if is_ours else paddle.to_line
            file.writelines(
                to_line(replace(each, name=_from(root, each))) + "\n" for each in images
            )


def _write_coco(images: Sequence[LabelledImage], file: TextIO, folder: Path) -> None:
    paths = [(_from(folder, image), image.name) for image in images if image.path]
    roots = {path.removesuffix(name) or "." for path, name in paths if path.endswith(name)}
    if len(roots) > 1:  # COCO has one root, so the names take up the difference.
        images, roots = [replace(image, name=_from(folder, image)) for image in images], {"."}
    coco.write_document(images, file, next(iter(roots), None))


def _write_zip(files: dict[PurePosixPath, LabelledImage], format: str, output: Path) -> None:
    with (
        replacing(output) as partial,
        zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        for name, image in files.items():
            _save_page(image, format, output.parent / name.parent)
            labels = _as_picture(image, output.parent / name.parent)
            archive.writestr(str(name), _label_text(labels, format, output / name))


def _as_picture(image: LabelledImage, folder: Path) -> LabelledImage:
    """A page as the picture of it in `folder`. Any other image is as it was."""
    if image.page is None:
        return image
    name = page_name(image.name, image.page)
    return replace(image, name=name, path=image.path and folder / contained(name).name, page=None)


def _save_page(image: LabelledImage, format: str, folder: Path) -> None:
    if format in _NEEDS_PAGE_PICTURES and image.page and image.path:
        path = folder / contained(page_name(image.name, image.page)).name
        save_picture(path, Picture(image.path, image.page).pixels(), "page")


def _from(folder: Path, image: LabelledImage) -> str:
    return path_from(folder, image.path) if image.path else image.name


def _paddle_root(images: Sequence[LabelledImage], folder: Path) -> Path:
    """PaddleOCR joins every path to one root. PPOCRLabel's is the parent of the images' folder."""
    is_beside = any(image.path and "/" not in _from(folder, image) for image in images)
    return Path(os.path.abspath(folder)).parent if is_beside else folder


def _label_text(image: LabelledImage, format: str, file: Path) -> str:
    if format == "labelme":
        folder = file.parent
        image = _as_picture(image, folder)
        return json.dumps(labelme.to_document(replace(image, name=_from(folder, image))), indent=1)
    lines = competition.to_quad_lines if format == "icdar2015" else competition.to_upright_lines
    return lines(image.regions, file.name.startswith("res_"))
