"""Writing a set of labels or results in any output format."""

import json
import os
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from ..errors import InputError
from ..files import is_occupied, replacing
from ..images import SUFFIXES
from . import coco, competition, jsonl, labelme, paddle
from .annotations import LabelledImage

ONE_FILE = ("jsonl", "coco", "paddle")
FILE_FOR_EACH_IMAGE = ("icdar2015", "icdar2013", "labelme")
OUTPUT_FORMATS = (*ONE_FILE, *FILE_FOR_EACH_IMAGE)


def check_output(output: Path, format: str, overwrite: bool) -> None:
    """Refuse, before any work, an output that cannot be written or would destroy something."""
    if output.suffix.lower() in SUFFIXES:
        raise InputError("names an image; labels go in another file", output)
    if format not in FILE_FOR_EACH_IMAGE or output.suffix.lower() == ".zip":
        if output.is_dir():
            raise InputError(f"is a folder, but {format} goes in one file", output)
        if is_occupied(output) and not overwrite:
            raise InputError("exists; pass --overwrite to replace it", output)
    elif output.is_file():
        raise InputError(f"is a file, but {format} goes in a folder or a .zip", output)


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
        with replacing(output) as partial, partial.open("w", encoding="utf-8") as file:
            if format == "coco":
                coco.write_document(images, file, _image_root(images, output.parent))
            else:
                file.writelines(_line(image, format, output.parent) + "\n" for image in images)
        return

    files = dict(_files(images, format, output, "res_" if results else "gt_"))
    if len(files) < len(images):
        raise InputError("two images' labels would have the same name", output)
    if output.suffix.lower() == ".zip":
        with (
            replacing(output) as partial,
            zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED) as archive,
        ):
            for name, text in files.items():
                archive.writestr(str(name), text)
        return
    for name, text in () if overwrite else files.items():
        if (output / name).exists() and (output / name).read_bytes() != text.encode():
            raise InputError("exists; pass --overwrite to replace it", output / name)
    for name, text in files.items():
        with replacing(output / name) as partial:
            partial.write_bytes(text.encode())


def contained(name: str) -> PurePosixPath:
    """An image's name from a label file, as a path that cannot lead out of a folder."""
    parts = [part.replace(":", "_") for part in PurePosixPath(name).parts if part.strip("./")]
    return PurePosixPath(*parts or ["_"])


def _from(folder: Path, image: LabelledImage) -> str:
    return Path(os.path.relpath(image.path, folder)).as_posix() if image.path else image.name


def _image_root(images: Sequence[LabelledImage], folder: Path) -> str | None:
    paths = ((_from(folder, image), image.name) for image in images if image.path)
    return next(
        (path.removesuffix(name) or "." for path, name in paths if path.endswith(name)), None
    )


def _line(image: LabelledImage, format: str, folder: Path) -> str:
    name = _from(folder, image)
    if format == "jsonl":
        return jsonl.to_line(replace(image, name=name))
    if image.path and "/" not in name:  # PPOCRLabel starts each path with the folder's own name.
        name = f"{folder.resolve().name}/{name}"
    return paddle.to_line(replace(image, name=name))


def _files(
    images: Sequence[LabelledImage], format: str, output: Path, prefix: str
) -> Iterator[tuple[PurePosixPath, str]]:
    names = [contained(image.name) for image in images]
    stems = [name.with_suffix("") if name.suffix.lower() in SUFFIXES else name for name in names]
    uses = Counter(str(stem).casefold() for stem in stems)
    for image, name, stem in zip(images, names, stems, strict=True):
        base = stem if uses[str(stem).casefold()] == 1 else name
        if format == "labelme":
            document = labelme.to_document(replace(image, name=_from(output / base.parent, image)))
            yield base.with_name(f"{base.name}.json"), json.dumps(document, indent=1)
        else:
            lines = (
                competition.to_quad_lines if format == "icdar2015" else competition.to_upright_lines
            )
            yield base.with_name(f"{prefix}{base.name}.txt"), lines(image.regions)
