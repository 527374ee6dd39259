"""Where the results of a `detect` job go, and what they may replace there."""

import os
from abc import ABC, abstractmethod
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any, TextIO

from ..errors import InputError
from ..files import is_occupied, path_from
from ..formats import writing
from ..formats.annotations import LabelledImage
from ..saving import page_name
from .inputs import Input, Inputs
from .journal import Journal, write_line
from .manifest import Manifest

_ELSEWHERE = "choose another --output"


class Output:
    """A stream of JSON lines, by default standard output. It keeps nothing between runs."""

    def __init__(self, file: TextIO | None = None) -> None:
        self._file = file

    def has(self, item: Input) -> bool:
        """Whether this image needs no work."""
        return False

    def add(self, image: LabelledImage) -> None:
        write_line(image, self._file)

    def finish(self) -> None:
        """Every input has been added."""

    def closing_lines(self) -> Iterator[str]:
        return iter(())


def open_output(
    options: Namespace, inputs: Inputs, settings: dict[str, Any], cleanup: ExitStack
) -> Output:
    """Refuses, before any work, a call that would mix results or lose any.

    Args:
        settings: whatever decides the results, by the name of its option.
    """
    path: Path | None = options.output
    needing_files = (
        "--resume" if options.resume else "--format" if options.format != "jsonl" else ""
    )
    if needing_files and inputs.pipes:
        raise InputError(f"is a pipe, but {needing_files} needs images in files", inputs.pipes[0])
    if path is None:
        if needing_files:
            raise InputError(f"{needing_files} needs --output")
        return Output()
    if path.is_file() and any(os.path.isfile(p) and path.samefile(p) for p in inputs.arguments):
        raise InputError("is an input", path)
    writing.check_output(path, options.format, overwrite=True)
    if path.exists() and not (path.is_file() or path.is_dir()):
        if options.format != "jsonl":
            raise InputError(f"is a device or a pipe, but {options.format} goes in a file", path)
        return Output(cleanup.enter_context(path.open("w")))
    if options.overwrite and inputs.missing and is_occupied(path):
        raise InputError(f"does not exist, so {path} is left as it is", inputs.missing[0])
    kind: type[_Journalled] = _JsonLines if options.format == "jsonl" else _OneFile
    if writing.is_folder(path, options.format):
        kind = _Folder
    return kind(options, inputs, settings | {"--format": options.format}, cleanup)


class _Journalled(Output, ABC):
    """Results go to a journal as they come. Subclasses say what becomes of it."""

    def __init__(
        self, options: Namespace, inputs: Inputs, settings: dict[str, Any], cleanup: ExitStack
    ) -> None:
        self._path: Path = options.output
        self._format: str = options.format
        self._inputs, self._settings = inputs, settings
        has_output = is_occupied(self._path)
        self._manifest = Manifest(self._path, writing.is_folder(self._path, self._format))
        cleanup.callback(self._manifest.close)
        self._journal = Journal(self._journal_path())
        cleanup.callback(self._close_journal)
        has_journal = is_occupied(self._journal.path)
        self._is_resuming = options.resume and has_journal
        self._may_replace = options.overwrite or (self._is_resuming and self._manifest.is_replacing)
        # Until an image has been read, the inputs may be a mistake, and earlier results stay.
        self._waits_for_a_result = options.overwrite and (has_output or has_journal)
        self._waiting: list[LabelledImage] = []
        self._has_begun = False
        self._check()
        if self._is_resuming:
            self._resume()
        elif has_journal and not options.overwrite:
            raise InputError(
                f"has results; pass --resume to add to them, or {_ELSEWHERE}", self._path
            )

    def has(self, item: Input) -> bool:
        return self._journal.has(item.name, item.page)

    def add(self, image: LabelledImage) -> None:
        self._waiting.append(image)
        if not self._has_begun:
            if image.error and self._waits_for_a_result:
                return
            self._begin()
        for each in self._waiting:
            self._journal.write(each)
        self._waiting.clear()

    def finish(self) -> None:
        if self._waiting:
            raise InputError("is left as it was, since no image could be read", self._path)
        self._close_journal()
        self._write()

    @abstractmethod
    def _journal_path(self) -> Path: ...

    @abstractmethod
    def _check(self) -> None:
        """Refuse what is at the output, if this job may not go on with it or replace it."""

    def _write(self) -> None:
        """Make the output from the finished journal."""

    def _resume(self) -> None:
        for option, earlier in (self._manifest.settings or {}).items():
            if self._settings.get(option) != earlier:
                advice = f"resume with the same, or {_ELSEWHERE}"
                raise InputError(
                    f"was begun with another {option} ({earlier}); {advice}", self._path
                )
        start = self._manifest.working_folder
        self._journal.load(start and os.path.realpath(self._manifest.folder / start))

    def _begin(self) -> None:
        self._journal.open(append=self._is_resuming)
        self._manifest.settings, self._manifest.is_replacing = self._settings, self._may_replace
        self._manifest.working_folder = path_from(
            self._manifest.folder, self._journal.working_folder
        )
        self._manifest.save()
        self._has_begun = True

    def _close_journal(self) -> None:
        self._journal.close()

    def _results(self) -> list[LabelledImage]:
        """The journal's images, each once, under the names that their labels take."""
        results = {}
        for image in self._journal.read():
            if not image.error:
                path = self._journal.path_of(image)
                name = self._inputs.short_name(path)
                results[name, image.page] = replace(image, name=name, path=Path(path))
        return list(results.values())

    @property
    def _name(self) -> str:
        """A single file's name in the manifest."""
        return os.path.basename(os.path.realpath(self._path))

    def _is_edited(self) -> bool:
        return is_occupied(self._path) and self._manifest.is_edited(self._name, self._format)

    def _refuse_edited(self) -> None:
        if self._is_edited():
            cause = "was written or changed by someone else, and is never replaced"
            raise InputError(f"{cause}; {_ELSEWHERE}", self._path)


class _JsonLines(_Journalled):
    """The output is its own journal."""

    def _journal_path(self) -> Path:
        return self._path

    def _check(self) -> None:
        if not self._is_resuming:
            self._refuse_edited()
        self._has_edits = self._is_resuming and self._is_edited()

    def _begin(self) -> None:
        # A growing file has no checksum. An edited one keeps its stale one, and so stays edited.
        if not self._has_edits:
            self._manifest.forget(self._name)
        super()._begin()

    def _close_journal(self) -> None:
        super()._close_journal()
        if self._has_begun and not self._manifest.knows(self._name):
            self._manifest.note(self._name)
            self._manifest.save()


class _OneFile(_Journalled):
    """A file or zip that is written whole. Its journal is kept for as long as an image failed."""

    def _journal_path(self) -> Path:
        return Path(f"{self._path}.unfinished")

    def _check(self) -> None:
        self._refuse_edited()
        if is_occupied(self._path) and not (self._may_replace or is_occupied(self._journal.path)):
            is_ours = self._manifest.knows(self._name)
            advice = "pass --overwrite to replace it" if is_ours else _ELSEWHERE
            raise InputError(f"exists; {advice}", self._path)

    def _write(self) -> None:
        if not (results := self._results()):
            self._journal.path.unlink(missing_ok=True)
            return
        self._refuse_edited()
        writing.write_set(results, self._format, self._path, results=True, overwrite=True)
        self._manifest.note(self._name)
        self._manifest.save()
        if not any(image.error for image in self._journal.read()):
            self._journal.path.unlink()


class _Folder(_Journalled):
    """A file for each image. An image that has one is left alone."""

    _kept = 0

    def has(self, item: Input) -> bool:
        name = self._label_of(page_name(self._inputs.short_name(item.name), item.page))
        return super().has(item) or self._keeps(name)

    def closing_lines(self) -> Iterator[str]:
        if self._kept:
            yield f"label files left as they were: {self._kept}"

    def _journal_path(self) -> Path:
        return self._path / ".unfinished.jsonl"

    def _check(self) -> None:
        # LabelMe's files are there to be corrected, so a better model may add to them.
        may_add = self._format == "labelme" or self._manifest.settings == self._settings
        if not (may_add or self._may_replace or self._is_resuming) and any(
            self._path.rglob("res_*.txt")
        ):
            raise InputError(f"holds results made with other settings; {_ELSEWHERE}", self._path)

    def _write(self) -> None:
        results = self._results()
        planned = writing.choose_label_names(results, self._format, results=True)
        try:
            for image, name in zip(results, planned, strict=True):
                self._write_one(image, name)
        finally:
            if results:
                self._manifest.save()
        self._journal.path.unlink(missing_ok=True)

    def _write_one(self, image: LabelledImage, planned: PurePosixPath) -> None:
        owner = page_name(image.name, image.page)
        name = self._label_of(owner)
        if self._keeps(name):  # Someone labelled it while the job ran.
            return
        if name is None:
            _, long = writing.label_names(owner, self._format, results=True)
            name = str(long if os.path.lexists(self._path / planned) else planned)
            if os.path.lexists(self._path / name):
                raise InputError(f"holds another image's labels; {_ELSEWHERE}", self._path / name)
        writing.write_label_file(image, self._format, self._path / name)
        self._manifest.note(name, owner)

    def _label_of(self, image: str) -> str | None:
        """The label file that this image already has."""
        for name in map(str, reversed(writing.label_names(image, self._format, results=True))):
            if os.path.isfile(self._path / name) and not self._manifest.is_for_another(name, image):
                return name
        return None

    def _keeps(self, name: str | None) -> bool:
        if name is None or (self._may_replace and not self._manifest.is_edited(name, self._format)):
            return False
        self._kept += 1
        return True
