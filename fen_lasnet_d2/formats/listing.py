"""The files of a labelled set, from a folder, a zip or a single file."""

import os
import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ..errors import InputError
from ..images import SUFFIXES

LABEL_SUFFIXES = frozenset({".txt", ".gt", ".json", ".jsonl"})
MAX_LABEL_BYTES = 2**30


@dataclass(eq=False)
class LabelFile:
    """A file that may hold labels. `name` is its path within the set."""

    name: PurePosixPath
    path: Path | zipfile.Path
    size: int

    def read(self) -> str:
        """Never kept: LabelMe files hold their whole image, and a set may not fit in memory."""
        if self.size > MAX_LABEL_BYTES:
            raise InputError(f"past the limit of {MAX_LABEL_BYTES:,} bytes", self.path)
        try:
            return self.path.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError:
            raise InputError("not UTF-8 text; save it as UTF-8", self.path) from None

    def lines(self) -> Iterator[tuple[str, str]]:
        """Each line that is not blank, after its place for messages."""
        path = str(self.path)
        for number, line in enumerate(self.read().split("\n"), 1):
            if line.strip():
                yield f"{path}:{number}", line.strip()


def natural_order(name: object) -> list[str | int]:
    """A sort key that puts img_2 before img_10."""
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"(\d+)", str(name)))]


def _raise(error: OSError) -> None:
    raise error


def walk(folder: Path, on_error: Callable[[OSError], object] = _raise) -> Iterator[Path]:
    """Every file below a folder, lazily and in natural order, without hidden files and litter."""
    seen = set()
    for parent, folders, files in os.walk(folder, followlinks=True, onerror=on_error):
        if (real := os.path.realpath(parent)) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted((name for name in folders if not _is_litter(name)), key=natural_order)
        names = sorted((name for name in files if not _is_litter(name)), key=natural_order)
        yield from (Path(parent, name) for name in names)


def list_labels(source: Path) -> list[LabelFile]:
    if source.is_dir():
        return [
            LabelFile(PurePosixPath(path.relative_to(source).as_posix()), path, path.stat().st_size)
            for path in walk(source)
            if path.suffix.lower() in LABEL_SUFFIXES
        ]
    if not source.exists():
        raise InputError("no such file or folder", source)
    if source.suffix.lower() != ".zip":
        return [LabelFile(PurePosixPath(source.name), source, source.stat().st_size)]
    try:
        archive = zipfile.ZipFile(source)
    except zipfile.BadZipFile:
        raise InputError("not a zip file", source) from None
    files = [
        LabelFile(
            PurePosixPath(info.filename), zipfile.Path(archive, info.filename), info.file_size
        )
        for info in sorted(archive.infolist(), key=lambda info: natural_order(info.filename))
    ]
    return [
        file
        for file in files
        if file.name.suffix.lower() in LABEL_SUFFIXES and not any(map(_is_litter, file.name.parts))
    ]


def list_images(folder: Path) -> dict[PurePosixPath, Path]:
    return {
        PurePosixPath(path.relative_to(folder).as_posix()): path
        for path in walk(folder)
        if path.suffix.lower() in SUFFIXES
    }


def _is_litter(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"
