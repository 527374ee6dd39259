"""Which image a label belongs to, and which labels a result belongs to.

Like-named files are told apart by what their folders are about, their *subject*: the folders' words
without those that only say what kind of file is inside. `images/val`, `val/labels` and `val_gt`
all have the subject `val`.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import takewhile
from pathlib import PurePosixPath
from typing import NamedTuple

from ..errors import InputError
from ..images import SUFFIXES_WITH_PDF

_LABEL_PREFIX = re.compile(r"^(poly_gt|gt|res)_", re.IGNORECASE)
_KINDS = "image images img imgs photos pictures label labels gt gts ann anns annotations txt json"
_KIND_WORDS = frozenset(_KINDS.split())
_SPLITS = {
    "train": 0,
    "training": 0,
    "val": 1,
    "valid": 1,
    "validation": 1,
    "test": 2,
    "testing": 2,
}
# More candidates than this are not compared one by one, so that time stays linear.
_MOST_COMPARED = 32

_Subject = tuple[tuple[str, ...], ...]
# The image; None if there is none; or an error if there are several.
Match = PurePosixPath | InputError | None


class _Name(NamedTuple):
    path: PurePosixPath
    folders: tuple[str, ...]
    stem: str
    subject: _Subject


def image_name(label: PurePosixPath) -> PurePosixPath:
    """`gt_x.txt` and `x.txt` name the image `x`; `x.jpg.txt` names `x.jpg`."""
    stem = _LABEL_PREFIX.sub("", label.stem)
    return label.parent / (stem if stem.strip(".") else label.stem)


def named_image(label: PurePosixPath, stems: set[str]) -> PurePosixPath:
    """As `image_name`, unless an image among these `stem_of`s itself starts with `gt_`."""
    whole = label.parent / label.stem
    return whole if stem_of(whole.name) in stems else image_name(label)


def written_path(text: str) -> PurePosixPath:
    """A path from a label file, which may have been written on Windows."""
    return PurePosixPath(text.replace("\\", "/"))


def stem_of(name: str) -> str:
    """A file's name as it is compared: in one letter case, and without an image's suffix."""
    stem, dot, suffix = (whole := _folded(name)).rpartition(".")
    return stem if stem and dot + suffix in SUFFIXES_WITH_PDF else whole


def shared_words(first: str, second: str) -> int:
    """How many letters two folders' names have in whole words that both hold."""
    return sum(map(len, set(_words(first)) & set(_words(second))))


def are_other_splits(first: str, second: str) -> bool:
    """Whether two folders' names say `train` and `val`, or the like."""
    ours, theirs = ({_SPLITS[w] for w in _words(name) if w in _SPLITS} for name in (first, second))
    return bool(ours and theirs and not ours & theirs)


def pair_names(
    wanted: Iterable[PurePosixPath],
    images: Iterable[PurePosixPath],
    known: Mapping[PurePosixPath, PurePosixPath] | None = None,
    one_tree: bool = False,
) -> dict[PurePosixPath, Match]:
    """For each wanted path, the image that it most plainly means.

    The surest pairs are made first, and show which folders belong together. A file whose own
    partner is missing is then not given one from another folder.

    Args:
        known: pairs that are settled already.
        one_tree: both sides are files of one set, so `labels/a` cannot go with `images/b`.
    """
    pairing = _Pairing(images, one_tree)
    matches: dict[PurePosixPath, Match] = dict.fromkeys(wanted)
    matches |= known or {}
    for path, image in (known or {}).items():
        pairing.settle(_parse(path), _parse(image))
    todo = [_parse(path) for path, match in matches.items() if match is None]
    for find in (pairing.same_subject, pairing.same_ending, pairing.same_stem):
        found = [(name, find(name)) for name in todo]
        for name, match in found:
            if isinstance(match, _Name):
                pairing.settle(name, match)
            matches[name.path] = match.path if isinstance(match, _Name) else match
        todo = [name for name, match in found if match is None]
    return matches


class _Pairing:
    """The images that are left, and the subjects that have been found to belong together."""

    def __init__(self, images: Iterable[PurePosixPath], one_tree: bool) -> None:
        self._one_tree = one_tree
        self._index: dict[tuple[object, ...], list[_Name]] = defaultdict(list)
        for image in map(_parse, images):
            self._index["folders", image.stem, image.folders].append(image)
            self._index["subject", image.stem, image.subject].append(image)
            self._index["stem", image.stem].append(image)
            for ending in _endings(image.subject[1:]):
                self._index["ending", image.stem, ending].append(image)
            for word in {word for folder in image.subject for word in folder}:
                self._index["word", image.stem, word].append(image)
        self._taken: set[PurePosixPath] = set()
        self._partners: dict[_Subject, set[_Subject]] = defaultdict(set)
        self._served: set[_Subject] = set()

    def settle(self, wanted: _Name, image: _Name) -> None:
        self._taken.add(image.path)
        self._partners[wanted.subject].add(image.subject)
        self._served.add(image.subject)

    def same_subject(self, wanted: _Name) -> _Name | InputError | None:
        keys = ("folders", wanted.stem, wanted.folders), ("subject", wanted.stem, wanted.subject)
        return self._choose(wanted, keys, lambda image: True)

    def same_ending(self, wanted: _Name) -> _Name | InputError | None:
        """One path ends in the whole of the other, as an absolute one does."""
        partners = self._partners.get(wanted.subject)
        keys = [
            *(("folders", wanted.stem, ending) for ending in _endings(wanted.folders)),
            *(("subject", wanted.stem, ending) for ending in _endings(wanted.subject)),
            ("ending", wanted.stem, wanted.subject),
        ]
        return self._choose(
            wanted,
            keys,
            lambda image: (
                image.path not in self._taken and (not partners or image.subject in partners)
            ),
        )

    def same_stem(self, wanted: _Name) -> _Name | InputError | None:
        keys: list[tuple[object, ...]] = [("stem", wanted.stem)]
        if len(self._index.get(keys[0], ())) > _MOST_COMPARED:
            words = [("word", wanted.stem, word) for folder in wanted.subject for word in folder]
            shared = [key for key in words if key in self._index]
            keys = [min(shared, key=lambda key: len(self._index[key]))] if shared else keys
        return self._choose(wanted, keys, lambda image: self._may_pair(wanted, image))

    def _may_pair(self, wanted: _Name, image: _Name) -> bool:
        if image.path in self._taken:
            return False
        partners = self._partners.get(wanted.subject, set())
        if image.subject in partners:
            return True
        ours, theirs = _without_common_ending(wanted.subject, image.subject)
        if ours and theirs and are_other_splits(" ".join(ours[-1]), " ".join(theirs[-1])):
            return False
        # A folder may serve those below it too, unless they have partners of their own.
        if wanted.subject == image.subject[: len(wanted.subject)]:
            return image.subject not in self._served
        if image.subject == wanted.subject[: len(image.subject)]:
            return not partners
        are_cousins = self._one_tree and _are_cousins(wanted.folders, image.folders)
        return not (partners or image.subject in self._served or are_cousins)

    def _choose(
        self, wanted: _Name, keys: Iterable[tuple[object, ...]], allows: Callable[[_Name], bool]
    ) -> _Name | InputError | None:
        """The likeliest image that is allowed, under the first key that has any."""
        for key in keys:
            listed = self._index.get(key, [])
            images = list(filter(allows, listed[:_MOST_COMPARED]))
            if len(images) == 1 and len(listed) <= _MOST_COMPARED:
                return images[0]
            if images:
                best, *others = sorted(images, key=lambda each: _likeness(wanted, each))[::-1]
                second = others[0] if others else listed[-1]
                if listed[_MOST_COMPARED:] or _likeness(wanted, best) == _likeness(wanted, second):
                    choices = " or ".join(sorted((str(best.path), str(second.path))))
                    return InputError(f"'{wanted.path}' could mean {choices}; rename one")
                return best
        return None


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", _folded(name))


def _parse(path: PurePosixPath) -> _Name:
    folders, subject = _parse_folders(path.parts[:-1])
    return _Name(path, folders, stem_of(path.name), subject)


@lru_cache(maxsize=256)
def _parse_folders(parts: tuple[str, ...]) -> tuple[tuple[str, ...], _Subject]:
    words = (tuple(word for word in _words(part) if word not in _KIND_WORDS) for part in parts)
    return tuple(map(_folded, parts)), tuple(filter(None, words))


def _endings(parts: tuple[object, ...]) -> Iterator[tuple[object, ...]]:
    """From the longest."""
    return (parts[start:] for start in range(len(parts)))


def _common_start(first: Sequence[object], second: Sequence[object]) -> int:
    pairs = zip(first, second, strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def _without_common_ending(first: _Subject, second: _Subject) -> tuple[_Subject, _Subject]:
    common = _common_start(first[::-1], second[::-1])
    return first[: len(first) - common], second[: len(second) - common]


def _are_cousins(first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    """Whether two folders are at one depth, under different parents, and differently named."""
    if len(first) != len(second) or first[:-1] == second[:-1]:
        return False
    ours, theirs = (_parse_folders(folders[-1:])[1] for folders in (first, second))
    return bool(ours and theirs and ours != theirs)


def _likeness(wanted: _Name, image: _Name) -> tuple[int, ...]:
    return (
        _common_start(wanted.folders, image.folders),
        _common_start(wanted.subject[::-1], image.subject[::-1]),
        shared_words("/".join(wanted.folders), "/".join(image.folders)),
        wanted.path.name in (image.path.name, image.path.stem),
        -len(image.folders),
    )
