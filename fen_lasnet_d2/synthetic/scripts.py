"""Writing systems. Outside Latin the words are random letters: a detector needs only their look."""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from numpy.random import Generator

from .vocabulary import number, pick, word


@dataclass(frozen=True)
class Script:
    """
    Attributes:
        share: how often it is chosen, among those that have a font.
        sample: letters that a font must have.
        square: its letters are square, are written without spaces, and are often stacked.
    """

    name: str
    share: float
    sample: str
    spell: Callable[[Generator], str] | None = None
    square: bool = False

    def word(self, rng: Generator, prose: bool = False) -> str:
        if self.spell is None:
            return word(rng, prose)
        return number(rng) if rng.random() < 0.08 else self.spell(rng)


def _span(first: int, last: int) -> str:
    return "".join(c for c in map(chr, range(first, last + 1)) if unicodedata.name(c, ""))


def _everyday(codec: str, first_row: int, last_row: int) -> str:
    """The national standards begin with their commonest characters, 94 to a row."""
    pairs = ((row, cell) for row in range(first_row, last_row + 1) for cell in range(0xA1, 0xFF))
    return bytes(byte for pair in pairs for byte in pair).decode(codec)


def _spelling(*parts: Sequence[str], longest: int) -> Callable[[Generator], str]:
    def spell(rng: Generator) -> str:
        count = 2 + int((longest - 1) * rng.random() ** 1.5)
        return "".join(pick(rng, part) for _ in range(count) for part in parts)

    return spell


_ARABIC = {
    form: [c for c in _span(0xFE8D, 0xFEF4) if form in unicodedata.name(c)]
    for form in ("FINAL", "MEDIAL", "INITIAL")
}


def _arabic(rng: Generator) -> str:
    """Joined letters, as they lie from left to right."""
    runs = (["FINAL", *["MEDIAL"] * rng.integers(4), "INITIAL"] for _ in range(rng.integers(1, 3)))
    return "".join(pick(rng, _ARABIC[form]) for run in runs for form in run)


_HAN, _HANGUL = _everyday("gb2312", 0xB0, 0xD6), _everyday("euc_kr", 0xB0, 0xC8)
_KANA = _span(0x3042, 0x3093) + _span(0x30A2, 0x30F3)
_DEVANAGARI = _span(0x915, 0x928), ["", "", *"\u093e\u093e\u0940\u0941\u0947\u094b"]
_THAI = _span(0xE01, 0xE2E), ["", "", *"\u0e32\u0e32\u0e34\u0e35\u0e38\u0e40"]

LATIN = Script("Latin", 68, "aZ7")
SCRIPTS = (
    LATIN,
    Script("Han", 19, _HAN[::900], _spelling(_HAN, longest=9), square=True),
    Script("Kana", 1.5, _KANA[::60], _spelling(_KANA, longest=9), square=True),
    Script("Hangul", 2, _HANGUL[::900], _spelling(_HANGUL, longest=5), square=True),
    Script("Cyrillic", 3, "\u0436\u044f", _spelling(_span(0x430, 0x44F), longest=11)),
    Script("Greek", 1, "\u03be\u03c8", _spelling(_span(0x3B1, 0x3C9), longest=11)),
    Script("Arabic", 2, "\ufeb4\ufedf", _arabic),
    Script("Hebrew", 1, "\u05d0\u05e9", _spelling(_span(0x5D0, 0x5EA), longest=8)),
    Script("Devanagari", 1.5, "\u0915\u0928", _spelling(*_DEVANAGARI, longest=5)),
    Script("Thai", 1, "\u0e01\u0e2e", _spelling(*_THAI, longest=8)),
)
