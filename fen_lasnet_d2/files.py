"""Writing files and folders so that they appear whole or not at all, and the user's cache."""

import os
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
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
    path = _cache_folder() / name
    if not path.exists():
        try:
            with replacing(path) as partial:
                make(partial)
        except OSError:
            if not path.exists():  # Otherwise another process was first.
                raise
    return path


def checksum(data: bytes) -> str:
    """Tells contents apart, barring malice. `hashlib` would load 4 MB of OpenSSL to do it."""
    return f"{zlib.crc32(data):08x}{zlib.adler32(data):08x}{len(data):x}"


def remembered(shelf: str, key: str, make: Callable[[], bytes], most_bytes: int) -> bytes:
    """What `make` returns, from the cache if it is there and intact. The cache never fails a call.

    Args:
        shelf: a folder in the cache, which drops its least recently used past `most_bytes`.
        key: everything that the result depends on.
    """
    name = Path(shelf, checksum(key.encode()))

    def heading(data: bytes) -> bytes:
        return f"{key!a} {checksum(data)}\n".encode()

    # Finding the folder raises RuntimeError for a user with no home.
    with suppress(OSError, RuntimeError):
        path = _cache_folder() / name
        stored, _, data = path.read_bytes().partition(b"\n")
        if stored + b"\n" == heading(data):
            with suppress(OSError):
                os.utime(path)
            return data
    data = make()
    with suppress(OSError, RuntimeError):
        path = _cache_folder() / name
        with replacing(path) as partial:
            partial.write_bytes(heading(data) + data)
        _trim(path.parent, most_bytes)
    return data


def _cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "fen-lasnet-d2")


def _trim(folder: Path, most_bytes: int) -> None:
    """What a killed writer left half done counts too, and goes in its turn."""
    files = {path: path.stat() for path in folder.rglob("*") if path.is_file()}
    for path in sorted(files, key=lambda path: -files[path].st_mtime_ns):
        most_bytes -= files[path].st_size
        if most_bytes < 0:
            path.unlink(missing_ok=True)
