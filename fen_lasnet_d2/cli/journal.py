"""The JSON lines of a `detect` job, written as it goes so that it can go on after a kill."""

from collections.abc import Iterator
from pathlib import Path

from ..errors import InputError
from ..formats import jsonl
from ..formats.annotations import LabelledImage

_LINE_START = b'{"image": '


def read_journal(path: Path) -> Iterator[LabelledImage]:
    """Each finished image. Once all are read, a last line that was cut off is removed."""
    if not path.is_file():
        return
    with path.open("rb+") as file:
        for number, line in enumerate(file, 1):
            if not line.endswith(b"\n") and _LINE_START.startswith(line[: len(_LINE_START)]):
                file.truncate(file.tell() - len(line))
                return
            try:
                yield jsonl.parse_line(line.decode(), "")
            except (ValueError, KeyError, TypeError):
                raise InputError("not a line that `detect` wrote", f"{path}:{number}") from None
