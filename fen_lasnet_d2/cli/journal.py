"""The JSON lines of a `detect` job, written as it goes so that it can go on after a kill."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TextIO

from ..errors import InputError
from ..files import path_from, replacing
from ..formats import jsonl
from ..formats.annotations import LabelledImage

_LINE_START = b'{"image": '


class Journal:
    """
    Attributes:
        working_folder: where its relative paths start, which is where its first run was called.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.working_folder = self._here = os.getcwd()
        self._file: TextIO | None = None
        self._done: set[tuple[str, int]] = set()
        self._has_earlier_errors = False
        self._real_folder = lru_cache(os.path.realpath)

    def load(self, working_folder: str | None) -> None:
        """Take note of what earlier runs did. Earlier releases did not say where they ran."""
        for number, image in enumerate(self.read()):
            if not number:
                self.working_folder = self._folder_that_has(image.name, working_folder)
            if image.error:
                self._has_earlier_errors = True
            else:
                self._done.add(self._key(self.path_of(image), image.page))

    def has(self, name: str, page: int | None) -> bool:
        return bool(self._done) and self._key(name, page) in self._done

    def path_of(self, image: LabelledImage) -> str:
        return os.path.join(self.working_folder, image.name)

    def open(self, append: bool) -> None:
        self._file = self.path.open("a" if append else "w")

    def write(self, image: LabelledImage) -> None:
        if self.working_folder != self._here and not os.path.isabs(image.name):
            image = replace(image, name=path_from(self.working_folder, image.name))
        write_line(image, self._file)

    def close(self) -> None:
        file, self._file = self._file, None
        if file:
            file.close()
            if self._has_earlier_errors:
                self._drop_retried_errors()

    def read(self) -> Iterator[LabelledImage]:
        """Each finished line. Once all are read, a last line that was cut off is removed."""
        if not self.path.is_file():
            return
        with self.path.open("rb+") as file:
            for number, line in enumerate(file, 1):
                if not line.endswith(b"\n") and _LINE_START.startswith(line[: len(_LINE_START)]):
                    file.truncate(file.tell() - len(line))
                    return
                try:
                    yield jsonl.parse_line(line.decode(), "")
                except (ValueError, KeyError, TypeError, AttributeError):
                    place = f"{self.path}:{number}"
                    raise InputError("not a line that `detect` wrote", place) from None

    def _key(self, path: str, page: int | None) -> tuple[str, int]:
        """A line of an earlier release has no page, and stands for the first."""
        folder, name = os.path.split(path)
        return os.path.normcase(os.path.join(self._real_folder(folder), name)), page or 1

    def _folder_that_has(self, name: str, noted: str | None) -> str:
        """The noted folder, unless the journal has been moved away from its images."""
        folders = noted or self._here, self._here, os.path.realpath(self.path.parent)
        return next((each for each in folders if os.path.exists(Path(each, name))), folders[0])

    def _drop_retried_errors(self) -> None:
        errors: dict[tuple[str, int | None], int] = {}
        retried = set()
        for number, image in enumerate(self.read()):
            path, _ = self._key(self.path_of(image), image.page)
            # An error of a whole file gives way to a later line for any of its pages.
            retried |= {errors.pop((path, page), None) for page in (image.page, None)}
            if image.error:
                errors[path, image.page] = number
        with (
            replacing(self.path) as partial,
            self.path.open("rb") as old,
            partial.open("wb") as new,
        ):
            new.writelines(line for number, line in enumerate(old) if number not in retried)


def write_line(image: LabelledImage, file: TextIO | None) -> None:
    """In one write, so that no reader sees half a line. With no file, to standard output."""
    print(jsonl.to_line(image) + "\n", end="", file=file, flush=True)
