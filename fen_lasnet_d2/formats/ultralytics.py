"""Ultralytics' conventions around YOLO labels: `data.yaml`, class names, and mirrored folders."""

import contextlib
import os
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..images import SUFFIXES
from .listing import LabelFile, list_images, read_text
from .pairing import written_path
from .problems import explaining_errors

YAML_SUFFIXES = (".yaml", ".yml")
_SPLITS = ("train", "val", "test")
_NAME_LISTS = ("classes.txt", "obj.names")
_AnyPath = Path | zipfile.Path


def mirrored(folder: Path, old: str, new: str) -> Path | None:
    """`labels/val` for `images/val`, or the reverse, whether or not it exists."""
    parts = list(Path(os.path.abspath(folder)).parts)
    if old not in parts:
        return None
    parts[len(parts) - 1 - parts[::-1].index(old)] = new
    return Path(*parts)


def label_folder(images: Path) -> Path:
    return mirrored(images, "images", "labels") or images


def is_companion(file: LabelFile) -> bool:
    """Whether this is a list of classes or of images, as lies among YOLO's labels."""
    if file.name.name.lower() in _NAME_LISTS:
        return True
    if file.name.stem.lower().startswith(_SPLITS):
        with contextlib.suppress(InputError):
            return any(written_path(line).suffix.lower() in SUFFIXES for _, line in file.lines())
    return False


def list_splits(description: Path) -> dict[str, list[Path]]:
    """The images of each split that a `data.yaml` names."""
    settings = _load(description)
    if "kpt_shape" in settings:
        raise InputError("describes key points, not outlines", description)
    folder = Path(os.path.abspath(description)).parent
    with explaining_errors(str(description), "yolo"):
        # `path` often leads to where the set was on its author's machine.
        roots = [folder / written_path(settings.get("path") or ""), folder]
        splits = {
            split: [
                image
                for entry in (entries if isinstance(entries, list) else [entries])
                for image in _listed_images(_find(entry, roots))
            ]
            for split in _SPLITS
            if (entries := settings.get(split)) not in (None, "", "null", "~")
        }
    if not any(splits.values()):
        raise InputError("expected train, val or test to lead to images", description)
    return splits


def _find(entry: str, roots: list[Path]) -> Path | None:
    """Roboflow starts each entry with a `../` too many, and names splits that it left out."""
    written = str(written_path(entry))
    guesses = (root / name for name in (written, written.removeprefix("../")) for root in roots)
    return next((Path(os.path.abspath(each)) for each in guesses if os.path.exists(each)), None)


def _listed_images(entry: Path | None) -> Iterator[Path]:
    if entry and entry.is_dir():
        yield from list_images(entry).values()
    elif entry:
        names = filter(None, map(str.strip, read_text(entry).splitlines()))
        yield from (Path(os.path.abspath(entry.parent / written_path(name))) for name in names)


def class_names(file: LabelFile) -> dict[str, str]:
    """By number, from the nearest list of them at or above the file, within its set."""
    folder: Any = file.path.parent  # On disk or in a zip
    levels = len(file.name.parts)
    if isinstance(folder, Path):
        folder = Path(os.path.abspath(folder))
        # Given `labels/val` or `val/labels`, the set starts up to two folders above `labels`.
        above = folder.parts[::-1][: levels + 1]
        levels = max(levels, above.index("labels") + 3 if "labels" in above else 0)
    for _ in range(levels):
        if names := _names_in(folder):
            return names
        folder = folder.parent
    return {}


def described_names(description: _AnyPath) -> dict[str, str]:
    names = _load(description).get("names")
    pairs = enumerate(names) if isinstance(names, list) else ()
    return {str(n): str(name) for n, name in (names.items() if isinstance(names, dict) else pairs)}


def _names_in(folder: _AnyPath) -> dict[str, str]:
    if (folder / "data.yaml").is_file():
        return described_names(folder / "data.yaml")
    for name in _NAME_LISTS:
        if (folder / name).is_file():
            lines = filter(None, map(str.strip, read_text(folder / name).splitlines()))
            return {str(number): line for number, line in enumerate(lines)}
    found = []
    for path in _descriptions(folder):
        with contextlib.suppress(InputError):  # It may be any other program's file.
            found.append(described_names(path))
    found = list(filter(None, found))
    return found[0] if found and all(names == found[0] for names in found) else {}


def _descriptions(folder: _AnyPath) -> list[_AnyPath]:
    try:
        return [path for path in folder.iterdir() if path.name.endswith(YAML_SUFFIXES)]
    except OSError:
        return []


def _load(description: _AnyPath) -> dict[str, Any]:
    import yaml

    try:
        # This loader makes only strings, lists and dicts, so a class called `no` stays a name.
        settings = yaml.load(read_text(description), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"expected YAML: {' '.join(str(error).split())}", description) from None
    return settings if isinstance(settings, dict) else {}
