"""Setting words on a sheet, and noting where each one's ink is."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ..formats.annotations import Region
from ..geometry.boxes import Array, bounds, bounds_to_quads
from ..images import Pixels
from .fonts import Glyph, glyph
from .scripts import LATIN, Script

# Labels in the public sets leave about this much room around the ink, as a share of the font size.
_MARGIN = 0.09


@dataclass(frozen=True)
class Style:
    """`tracking` is extra room between letters and `space` that between words, in font sizes."""

    font: str
    size: int
    tracking: float = 0.0
    space: float = 0.35
    script: Script = LATIN

    def glyphs(self, text: str) -> list[Glyph]:
        return [glyph(self.font, self.size, character) for character in text]

    def width(self, words: Sequence[str]) -> float:
        letters = self.glyphs("".join(words))
        gaps = self.tracking * len(letters) + self.space * (len(words) - 1)
        return sum(letter.advance for letter in letters) + gaps * self.size


class Sheet:
    """A mask of ink, with the words and the lines that are on it."""

    def __init__(self, width: int, height: int) -> None:
        self.ink: Pixels = np.zeros((height, width), np.uint8)
        self.words: list[Region] = []
        self.lines: list[Region] = []

    def write(self, words: Sequence[str], style: Style, x: float, baseline: float) -> None:
        """Set one line. Words that would leave the sheet are left out."""
        written = []
        for text in words:
            placed = []
            for letter in style.glyphs(text):
                placed.append((letter, round(x) + letter.left, round(baseline) + letter.top))
                x += letter.advance + style.tracking * style.size
            x += style.space * style.size
            written += self._stamp(text, placed, style)
        self._note(written)

    def write_stacked(self, text: str, style: Style, centre: float, top: float) -> None:
        """Set one word with each upright letter below the one before."""
        placed = []
        for row, letter in enumerate(style.glyphs(text), 1):
            left, baseline = centre - letter.ink.shape[1] / 2, top + row * style.size * 0.92
            placed.append((letter, round(left), round(baseline) + letter.top))
        self._note(self._stamp(text, placed, style))

    def _stamp(self, text: str, placed: list[tuple[Glyph, int, int]], style: Style) -> list[Region]:
        left, top = min(x for _, x, _ in placed), min(y for _, _, y in placed)
        right = max(x + letter.ink.shape[1] for letter, x, _ in placed)
        bottom = max(y + letter.ink.shape[0] for letter, _, y in placed)
        if min(left, top) < 0 or right > self.ink.shape[1] or bottom > self.ink.shape[0]:
            return []
        ink = np.zeros((bottom - top, right - left), np.uint8)
        for letter, x, y in placed:
            patch = ink[y - top :, x - left :][: letter.ink.shape[0], : letter.ink.shape[1]]
            np.maximum(patch, letter.ink, out=patch)
        self.ink[top:bottom, left:right] |= ink
        x, y, width, height = cv2.boundingRect(ink)
        margin = _MARGIN * style.size
        low, high = (left + x - margin, top + y - margin), (width + 2 * margin, height + 2 * margin)
        upright = np.array([[*low, low[0] + high[0], low[1] + high[1]]])
        return [Region(bounds_to_quads(upright)[0], text)]

    def _note(self, words: list[Region]) -> None:
        if words:
            corners: Array = np.concatenate([word.polygon for word in words])
            text = " ".join(word.text for word in words)
            self.words += words
            self.lines.append(Region(bounds_to_quads(bounds(corners[None]))[0], text))
