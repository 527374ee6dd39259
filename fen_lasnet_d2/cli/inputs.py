"""The images that a `detect` call names, and a name for each that no other shares."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..errors import InputError
from ..formats.listing import walk
from ..images import SUFFIXES, is_ours


class Inputs:
    def __init__(self, arguments: Sequence[str], picture_folders: Sequence[Path] = ()) -> None:
        """`picture_folders` are where this job draws. What we drew there is not an input."""
        self._arguments = arguments
        self._picture_folders = [folder.resolve() for folder in picture_folders]
        whole = map(os.path.abspath, arguments)
        self._root = os.path.commonpath(
            [p if os.path.isdir(p) else os.path.dirname(p) for p in whole]
        )

    def __iter__(self) -> Iterator[str | InputError]:
        """Each image's path, lazily, and an error for each folder that gives none."""
        for argument in self._arguments:
            if not os.path.isdir(argument):
                yield argument
                continue
            refused: list[OSError] = []
            is_empty = True
            for path in walk(Path(argument), refused.append):
                if path.suffix.lower() in SUFFIXES and not self._was_drawn(path):
                    is_empty = False
                    yield str(path)
            yield from (InputError(str(error.strerror), error.filename) for error in refused)
            if is_empty and not refused:
                yield InputError("no images in this folder", argument)

    def short_name(self, path: str) -> str:
        """The path from the folder that holds all the inputs."""
        return Path(os.path.relpath(path, self._root)).as_posix()

    def _was_drawn(self, path: Path) -> bool:
        inside = any(path.resolve().is_relative_to(folder) for folder in self._picture_folders)
        return inside and path.is_file() and is_ours(path)
