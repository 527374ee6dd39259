"""Writing files and folders so that they appear whole or not at all, and the user's cache."""

import os
import shutil
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a hidden path to write a file or folder at, which then takes the place of `path`."""
    if path.exists() and not (path.is_file() or path.is_dir()):
        yield path  # A device or a pipe is written to, not replaced.
        return
    path = Path(os.path.realpath(path))
    # Not `tempfile`'s folder: on Windows, what is made there stays private to its owner.
    scratch = path.with_name(f".partial-{os.urandom(8).hex()}")
    scratch.mkdir(parents=True)
    try:
        yield scratch / path.name
        (scratch / path.name).replace(path)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def path_from(folder: str | Path, path: str | Path) -> str:
    """The way from `folder` to `path`, with forward slashes. To another drive, it is absolute."""
    try:
        way = os.path.relpath(path, folder)
    except ValueError:
        way = os.path.abspath(path)
    return way.replace(os.path.sep, "/")


def try_lock(file: IO[bytes]) -> bool:
    """Hold the file until it is closed, or the process dies. False if another process holds it."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:  # Any other error is from a file system that has no locks.
        return not isinstance(error, BlockingIOError | PermissionError)
    return True


def is_occupied(path: Path) -> bool:
    """Whether there is a file or folder here with anything in it."""
    return any(path.iterdir()) if path.is_dir() else path.is_file() and path.stat().st_size > 0


def cached(name: str, make: Callable[[Path], None]) -> Path:
    """The file or folder `name` in the user's cache. `make` writes it to the path it is given."""
    path = _cache_folder() / name
    if not path.exists():
        try:
            with replacing(path) as unfinished:
                make(unfinished)
        except OSError:
            if not path.exists():  # Otherwise another process was first.
                raise
    return path


def checksum(data: bytes) -> str:
    """Tells contents apart, barring malice. `hashlib` would load 4 MB of OpenSSL to do it."""
    return _checksum_of([data])


def file_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return _checksum_of(iter(partial(file.read, 2**20), b""))


def _checksum_of(blocks: Iterable[bytes]) -> str:
    crc, adler, length = 0, 1, 0
    for block in blocks:
        crc, adler, length = zlib.crc32(block, crc), zlib.adler32(block, adler), length + len(block)
    return f"{crc:08x}{adler:08x}{length:x}"


def cached_bytes(folder: str, key: str, make: Callable[[], bytes], most_bytes: int) -> bytes:
    """What `make` returns, from the cache if it is there and intact. The cache never fails a call.

    Args:
        folder: a folder in the cache, which drops its least recently used past `most_bytes`.
        key: everything that the result depends on.
    """
    name = Path(folder, checksum(key.encode()))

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
        with replacing(path) as unfinished:
            unfinished.write_bytes(heading(data) + data)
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
