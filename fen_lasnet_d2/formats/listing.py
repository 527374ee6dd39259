"""The files of a labelled set, from a folder, a zip or a single file."""

import lzma
import os
import re
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath, PurePosixPath

from ..errors import InputError
from ..images import SUFFIXES

LABEL_SUFFIXES = frozenset({".txt", ".gt", ".json", ".jsonl"})
MAX_LABEL_BYTES = 2**30
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError)
_UNREAD_KINDS = {
    ".xml": "XML (Pascal VOC, CVAT, CTW1500) is not read: export it as COCO",
    ".mat": "MATLAB files are not read: use the set's text files",
    ".csv": "CSV tables are not read: export the labels as COCO",
    ".pdf": "to read its PDFs' text, pass --format pdf",
    ".cach": "PPOCRLabel's unconfirmed Cache.cach is read only if you give the file itself",
}


@dataclass(eq=False)
class LabelFile:
    """A file that may hold labels. `name` is its path within the set."""

    name: PurePosixPath
    path: Path | zipfile.Path

    def read(self) -> str:
        """Never kept: LabelMe files hold their whole image, and a set may not fit in memory."""
        return read_text(self.path)

    def lines(self) -> Iterator[tuple[str, str]]:
        """Each line that is not blank, after its place for messages."""
        path = str(self.path)
        for number, line in enumerate(self.read().split("\n"), 1):
            if line.strip():
                yield f"{path}:{number}", line.strip()


def read_text(path: Path | zipfile.Path) -> str:
    try:
        if _size(path) > MAX_LABEL_BYTES:
            raise InputError(f"past the limit of {MAX_LABEL_BYTES:,} bytes", path)
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError("not UTF-8 text; save it as UTF-8", path) from None
    except InputError:
        raise
    except (OSError, *_ZIP_ERRORS) as error:
        raise InputError(getattr(error, "strerror", None) or f"damaged ({error})", path) from None


def _size(path: Path | zipfile.Path) -> int:
    if isinstance(path, zipfile.Path):
        return path.root.getinfo(path.at).file_size
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):  # A pipe would be waited for, and cannot be read twice.
        raise InputError("not a plain file", path)
    return status.st_size


def natural_order(name: object) -> list[str | int]:
    """A sort key that puts img_2 before img_10."""
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"(\d+)", str(name)))]


def _raise(error: OSError) -> None:
    raise InputError(error.strerror or str(error), error.filename)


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
            LabelFile(PurePosixPath(path.relative_to(source).as_posix()), path)
            for path in walk(source)
            if path.suffix.lower() in LABEL_SUFFIXES
        ]
    if not source.exists():
        raise InputError("no such file or folder", source)
    if source.suffix.lower() in (".xml", ".mat") and (cause := unread_kind(source)):
        raise InputError(cause, source)
    if source.suffix.lower() != ".zip":
        return [LabelFile(PurePosixPath(source.name), source)]
    try:
        archive = zipfile.ZipFile(source)
    except (OSError, *_ZIP_ERRORS):
        raise InputError("not a zip file", source) from None
    files = [
        LabelFile(PurePosixPath(info.filename), zipfile.Path(archive, info.filename))
        for info in sorted(archive.infolist(), key=lambda info: natural_order(info.filename))
    ]
    return [
        file
        for file in files
        if file.name.suffix.lower() in LABEL_SUFFIXES and not any(map(_is_litter, file.name.parts))
    ]


def unread_kind(source: Path) -> str | None:
    """What to say of a file, or a folder's files, that may be labels of a kind that is not read."""
    paths = walk(source) if source.is_dir() else [source]
    return next(filter(None, (_UNREAD_KINDS.get(path.suffix.lower()) for path in paths)), None)


def list_images(folder: Path, suffixes: frozenset[str] = SUFFIXES) -> dict[PurePosixPath, Path]:
    return {
        PurePosixPath(path.relative_to(folder).as_posix()): path
        for path in walk(folder)
        if path.suffix.lower() in suffixes
    }


def is_pdf(path: PurePath) -> bool:
    return path.suffix.lower() == ".pdf"


def _is_litter(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"
