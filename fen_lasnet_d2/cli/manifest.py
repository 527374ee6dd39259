"""A hidden file with each `--output`: how its results were made, and which are still as made."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files import file_checksum, try_lock

_SUFFIX = ".fen-lasnet"


class Manifest:
    """While it is open, it keeps any other run off the output.

    Attributes:
        settings: whatever decides the results; None for an output that had no manifest.
        working_folder: where the journal's relative paths start, from the manifest's folder.
        is_replacing: the unfinished job may replace the earlier results.
    """

    def __init__(self, output: Path, is_folder: bool) -> None:
        (output if is_folder else output.parent).mkdir(parents=True, exist_ok=True)
        real = Path(os.path.realpath(output))
        self._path = real / _SUFFIX if is_folder else real.with_name(f".{real.name}{_SUFFIX}")
        self.folder = self._path.parent
        self._file = open(self._path, "a+b")  # noqa: SIM115
        self._file.seek(0)
        if not try_lock(self._file):
            self._file.close()
            raise InputError("is being written by another run", output)
        try:
            saved = dict(json.loads(self._file.read()))
        except (ValueError, TypeError):  # It is new, or a kill cut it off.
            saved = {}
        self.settings: dict[str, Any] | None = saved.get("settings")
        self.working_folder: str | None = saved.get("working_folder")
        self.is_replacing: bool = saved.get("is_replacing", False)
        self._files: dict[str, dict[str, str]] = saved.get("files", {})

    def note(self, name: str, image: str = "") -> None:
        """The file of this name, in the manifest's folder, was just written for this image."""
        self._files[name] = {"checksum": file_checksum(self.folder / name), "image": image}

    def forget(self, name: str) -> None:
        self._files.pop(name, None)

    def knows(self, name: str) -> bool:
        return name in self._files

    def is_for_another(self, name: str, image: str) -> bool:
        return name in self._files and self._files[name]["image"] != image

    def is_edited(self, name: str, format: str) -> bool:
        """Whether a person made this file, or changed it."""
        if name in self._files:
            return file_checksum(self.folder / name) != self._files[name]["checksum"]
        return _shows_a_persons_work(self.folder / name, format)

    def save(self) -> None:
        fields = ("settings", "working_folder", "is_replacing")
        saved = {name: getattr(self, name) for name in fields} | {"files": self._files}
        self._file.truncate(0)  # In place, since the lock goes with the file.
        self._file.write(json.dumps(saved).encode())
        self._file.flush()

    def close(self) -> None:
        self._file.close()
        with suppress(OSError):
            if not self._path.stat().st_size:
                self._path.unlink()


def _shows_a_persons_work(path: Path, format: str) -> bool:
    """For a file with no checksum: whether it differs in form from what earlier releases wrote."""
    if format == "labelme":  # Its editors indent by two.
        return not path.read_bytes().startswith(b'{\n "version": "5.0.1"')
    if format == "paddle":
        return re.search(rb'"transcription": ?"[^"]', path.read_bytes()) is not None
    if format == "coco":
        text = path.read_bytes()
        return text.count(b'"score"') != text.count(b'"bbox"')
    return False
