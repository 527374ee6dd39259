"""Which image a label belongs to."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from itertools import takewhile
from pathlib import PurePosixPath

from ..errors import InputError
from ..images import SUFFIXES

_LABEL_PREFIX = re.compile(r"^(poly_gt|gt|res)_", re.IGNORECASE)


def image_name(label: PurePosixPath) -> PurePosixPath:
    """`gt_x.txt` and `x.txt` name the image `x`; `x.jpg.txt` names `x.jpg`."""
    return label.with_name(_LABEL_PREFIX.sub("", label.stem) or label.stem)


def written_path(text: str) -> PurePosixPath:
    """A path from a label file, which may have been written on Windows."""
    return PurePosixPath(text.replace("\\", "/"))


class NameIndex:
    """Finds, among some images' paths, the one that another path most plainly means."""

    def __init__(self, names: Iterable[PurePosixPath]) -> None:
        self._by_path: dict[tuple[str, ...], list[PurePosixPath]] = defaultdict(list)
        self._by_stem: dict[tuple[str, ...], list[PurePosixPath]] = defaultdict(list)
        for name in names:
            parts = _comparable(name)
            self._by_path[parts].append(name)
            self._by_stem[parts[-1:]].append(name)

    def find(self, wanted: PurePosixPath) -> PurePosixPath | None:
        parts = _comparable(wanted)
        # A path that ends in an image's own folders and name settles it at once.
        tails = (self._by_path.get(parts[start:]) for start in range(max(len(parts) - 1, 1)))
        candidates = next(filter(None, tails), None) or self._by_stem.get(parts[-1:], [])
        if len(candidates) < 2:
            return candidates[0] if candidates else None
        ranked = sorted(candidates, key=lambda name: _likeness(wanted, name), reverse=True)
        if _likeness(wanted, ranked[0]) == _likeness(wanted, ranked[1]):
            raise InputError(f"'{wanted}' could mean {ranked[0]} or {ranked[1]}; rename one")
        return ranked[0]

    def find_for_label(self, label: PurePosixPath) -> PurePosixPath | None:
        return self.find(label.with_suffix("")) or self.find(image_name(label))


def _comparable(name: PurePosixPath) -> tuple[str, ...]:
    bare = name.with_suffix("") if name.suffix.lower() in SUFFIXES else name
    return tuple(unicodedata.normalize("NFC", part).casefold() for part in bare.parts)


def shared_words(first: object, second: object) -> int:
    """How many letters two folders' names have in whole words that both hold."""
    ours, theirs = (set(re.split(r"[\W_]+", str(name).casefold())) for name in (first, second))
    return sum(map(len, ours & theirs))


def _likeness(first: PurePosixPath, second: PurePosixPath) -> tuple[int, ...]:
    """Folders in common from the top, then words in common, so labels/val finds images/val."""
    folders = zip(first.parent.parts, second.parent.parts, strict=False)
    shared = len(list(takewhile(lambda pair: pair[0] == pair[1], folders)))
    same_name = first.name in (second.name, second.stem)
    return shared, shared_words(first.parent, second.parent), same_name, -len(second.parts)
