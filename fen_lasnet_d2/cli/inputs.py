"""The images and pages that a `detect` call names, and a name for each that no other shares."""

import glob
import os
import stat
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import InputError
from ..files import path_from
from ..formats.listing import natural_order, walk
from ..images import SUFFIXES_WITH_PDF, ImageSource, Page, pages
from ..saving import kind_of

STANDARD_INPUT = "-"


@dataclass(frozen=True)
class Input:
    """One image or page; or with an `error`, a file or folder that gives none.

    Attributes:
        name: the file's path, as the call gave it.
    """

    name: str
    source: ImageSource = field(default=b"", repr=False)
    error: str = ""

    @property
    def page(self) -> int | None:
        return self.source.number if isinstance(self.source, Page) else None


class Inputs:
    """
    Attributes:
        pipes: the arguments that can be read only once.
        missing: those that name nothing.
    """

    def __init__(self, arguments: Sequence[str], outputs: Sequence[Path] = ()) -> None:
        """What this job writes, in or at its `outputs`, is passed over without a word."""
        self.arguments = [path for argument in arguments for path in _expanded(argument)]
        self.pipes = [path for path in self.arguments if _is_pipe(path)]
        on_disk = [path for path in self.arguments if path not in self.pipes]
        self.missing = [path for path in on_disk if not os.path.exists(path)]
        self._root = _common_folder(on_disk)
        self._outputs = [os.path.realpath(path) for path in outputs]
        self._skipped, self._first_skipped = 0, Path()

    def __iter__(self) -> Iterator[Input]:
        """Lazily, in the order of the arguments."""
        for argument in self.arguments:
            is_folder = argument != STANDARD_INPUT and os.path.isdir(argument)
            yield from self._search(argument) if is_folder else _pages_of(argument)

    def short_name(self, path: str) -> str:
        """The path from the folder that holds all the inputs."""
        if path in self.pipes:
            return "stdin" if path == STANDARD_INPUT else os.path.basename(path)
        if self._root is None:
            return os.path.abspath(path).replace(os.path.sep, "/").replace(":", "").lstrip("/")
        return path_from(self._root, path)

    def closing_lines(self) -> Iterator[str]:
        if self._skipped:
            yield (
                f"files passed over, as not images or as our own pictures: {self._skipped}, "
                f"such as {self._first_skipped}"
            )

    def _search(self, folder: str) -> Iterator[Input]:
        refused: list[OSError] = []
        ours, has_others = [], False
        for path in walk(Path(folder), refused.append):
            if not _may_be_image(path):
                if os.path.realpath(path) not in self._outputs:
                    self._skip(path)
            elif kind_of(path) is None:
                has_others = True
                yield from _pages_of(str(path))
            elif not any(map(Path(os.path.realpath(path)).is_relative_to, self._outputs)):
                ours.append(path)
        # A folder that holds only our pictures, such as redacted ones, was named for their sake.
        for path in ours:
            if has_others:
                self._skip(path)
            else:
                yield from _pages_of(str(path))
        yield from (Input(error.filename, error=str(error.strerror)) for error in refused)
        if not (has_others or ours or refused):
            yield Input(folder, error="no images in this folder")

    def _skip(self, path: Path) -> None:
        self._first_skipped = self._first_skipped if self._skipped else path
        self._skipped += 1


def _pages_of(name: str) -> Iterator[Input]:
    try:
        for page in pages(sys.stdin.buffer.read() if name == STANDARD_INPUT else name):
            yield Input(name, page)
    except InputError as error:
        yield Input(name, error=error.cause)


def _expanded(argument: str) -> list[str]:
    """Windows shells leave `*` and `?` to the program, and brackets are ordinary there."""
    if sys.platform == "win32" and {"*", "?"} & set(argument):
        return sorted(glob.glob(argument.replace("[", "[[]")), key=natural_order) or [argument]
    return [argument]


def _is_pipe(path: str) -> bool:
    return path == STANDARD_INPUT or (os.path.exists(path) and stat.S_ISFIFO(os.stat(path).st_mode))


def _may_be_image(path: Path) -> bool:
    """A pipe in a folder would be waited on for ever. A broken link goes on to get its error."""
    is_special = not os.path.isfile(path) and os.path.exists(path)
    return path.suffix.lower() in SUFFIXES_WITH_PDF and not is_special


def _common_folder(paths: Sequence[str]) -> str | None:
    """None where they are on different drives."""
    whole = map(os.path.abspath, paths)
    try:
        return os.path.commonpath([p if os.path.isdir(p) else os.path.dirname(p) for p in whole])
    except ValueError:
        return None
