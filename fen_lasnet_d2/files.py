"""Writing files and folders so that they appear whole or not at all."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a hidden path to write a file or folder at, which then takes the place of `path`."""
    if path.exists() and not (path.is_file() or path.is_dir()):
        yield path  # A device or a pipe is written to, not replaced.
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=path.parent) as scratch:
        yield Path(scratch, path.name)
        Path(scratch, path.name).replace(path)


def is_occupied(path: Path) -> bool:
    """Whether there is a file or folder here with anything in it."""
    return any(path.iterdir()) if path.is_dir() else path.is_file() and path.stat().st_size > 0


def cached(name: str, make: Callable[[Path], None]) -> Path:
    """The file or folder `name` in the user's cache. `make` writes it to the path it is given."""
    path = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "fen-lasnet-d2", name)
    if not path.exists():
        try:
            with replacing(path) as partial:
                make(partial)
        except OSError:
            if not path.exists():  # Otherwise another process was first.
                raise
    return path
