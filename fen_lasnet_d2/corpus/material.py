"""Finding the raw material under the datasets folder, and choosing from it."""

import gzip
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from ..errors import InputError
from ..images import SUFFIXES
from ..pdf import PdfSource, page_count

T = TypeVar("T")


class PageChoice(NamedTuple):
    """The `rank`-th of a document's pages in a random order, which needs no opening to name."""

    path: Path
    rank: int
    seed: int

    def locate(self) -> tuple[PdfSource, int] | None:
        """The document and the page's number, if it has that many."""
        try:
            is_packed = self.path.suffix == ".gz"
            source = gzip.decompress(self.path.read_bytes()) if is_packed else self.path
            numbers = shuffled(range(1, page_count(source) + 1), self.seed, self.path.name)
        except (OSError, EOFError, zlib.error, InputError) as error:
            raise InputError(getattr(error, "cause", str(error)), self.path) from None
        return (source, numbers[self.rank]) if self.rank < len(numbers) else None


def page_choices(paths: list[Path], most_each: int, seed: int) -> list[PageChoice]:
    """A page from every document, then a second from every document, and so on."""
    paths = shuffled(paths, seed)
    return [PageChoice(path, rank, seed) for rank in range(most_each) for path in paths]


def find_pdfs(folder: Path) -> list[Path]:
    return _find(folder, (".pdf", ".pdf.gz"), "PDFs")


def find_photos(folder: Path) -> list[Path]:
    return _find(folder, tuple(SUFFIXES), "images")


def missing(what: str, place: Path) -> InputError:
    return InputError(f"found no {what}; datasets/README.md says where to get them", place)


def random_source(seed: int, name: str = "") -> np.random.Generator:
    return np.random.default_rng([seed, zlib.crc32(name.encode(errors="replace"))])


def shuffled(items: Sequence[T], seed: int, name: str = "") -> list[T]:
    return [items[index] for index in random_source(seed, name).permutation(len(items))]


def interleaved(queues: Iterable[tuple[Sequence[T], float]]) -> list[T]:
    """The items of weighted queues, so that every beginning holds them in those proportions."""
    placed = [
        ((at + 0.5) / weight, item) for items, weight in queues for at, item in enumerate(items)
    ]
    return [item for _, item in sorted(placed, key=lambda pair: pair[0])]


def _find(folder: Path, endings: tuple[str, ...], what: str) -> list[Path]:
    paths = [path for path in folder.rglob("*") if path.name.lower().endswith(endings)]
    if paths := sorted(path for path in paths if path.is_file()):
        return paths
    raise missing(what, folder)
