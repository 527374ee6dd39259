"""Turning text into lines of ink, in one font and manner."""

import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from ..images import Pixels
from .fonts import Font
from .glyphs import BUILT_IN, Glyph, dotted, glyph, has, letter
from .scripts import Script

Manner = Literal["printed", "typed", "written", "dotted"]

_STAND_INS = str.maketrans("\u2212\u2013—“”\u2018\u2019«»€£¥", '---""\'\'""$$$')


class Word(NamedTuple):
    """Its glyph's ink is cropped tightly."""

    text: str
    glyph: Glyph


@dataclass(frozen=True)
class Line:
    """Words in reading order. `space` is the room between them, in pixels."""

    words: list[Word]
    pen: "Pen"
    space: float

    @property
    def width(self) -> float:
        advances = sum(word.glyph.advance for word in self.words)
        return advances + self.space * max(len(self.words) - 1, 0)

    @property
    def ascent(self) -> int:
        return max((-word.glyph.top for word in self.words), default=0)

    @property
    def descent(self) -> int:
        return max([0, *(word.glyph.top + len(word.glyph.ink) for word in self.words)])


@dataclass(frozen=True)
class Pen:
    """`size` is the em, in pixels. `tracking` parts letters and `space` words, in ems.

    A `cell` centres each letter in that many pixels, whatever its own width.
    """

    rng: Generator
    font: Font
    script: Script
    size: int
    space: float = 0.3
    tracking: float = 0.0
    manner: Manner = "printed"
    cell: float = 0.0

    @property
    def x_height(self) -> float:
        x = self._letter("x")
        return min(-x.top, 0.6 * self.size) if x else 0.5 * self.size

    def line(self, text: str) -> Line:
        return self._line(word for token in text.split() if (word := self.word(token)))

    def fill(self, source: Callable[[], str], measure: float) -> Line:
        """As much from `source` as fits. A script without spaces gives one long word."""
        words: list[Word] = []
        gap = self._line([]).space if self.script.spaced else self.tracking * self.size
        misses = 0
        while misses < (1 if words else 4):
            more = self.line(source())
            if not more.words or more.width > measure:
                misses += 1
                continue
            words += more.words
            measure -= more.width + gap
        if words and not self.script.spaced:
            return self.line("".join(word.text for word in words))
        return self._line(words)

    def word(self, text: str) -> Word | None:
        """Letters that the font lacks are replaced or left out. None if that leaves no ink."""
        if self.script.shaped and not text.isascii():
            text = "".join(c for c in text if has(self.font.path, c))
            whole = glyph(self.font.path, self._font_size, text, shaped=True)
            return _cropped(text, whole)
        spelt, placed, x = "", [], 0.0
        for character, shape in self._letters(text):
            advance = self.cell or shape.advance
            placed.append(self._struck(shape, x + (advance - shape.advance) / 2))
            spelt += character
            x += advance + self.tracking * self.size
        if not placed:
            return None
        whole = merge(placed, x - self.tracking * self.size)
        return _cropped(spelt, self._wobbled(whole) if self.manner == "written" else whole)

    def column(self, text: str, pitch: float) -> Word | None:
        """Upright letters `pitch` ems apart, centred on x = 0, from the first one's baseline."""
        letters, placed = list(self._letters(text)), []
        for row, (character, shape) in enumerate(letters):
            left, top = shape.left - shape.advance / 2, shape.top + row * pitch * self.size
            if character in "\u3001\u3002\uff0c":  # In a column, stops go to the upper right.
                left, top = 0.4 * self.size - shape.ink.shape[1] / 2.5, top - 0.5 * self.size
            placed.append(Glyph(shape.ink, round(left), round(top), 0))
        if len(placed) < (2 if self.script.square else 3):
            return None
        return _cropped("".join(character for character, _ in letters), merge(placed, 0))

    @property
    def _font_size(self) -> int:
        return max(round(self.size * self.font.scale), 4)

    def _line(self, words: Iterable[Word]) -> Line:
        return Line(list(words), self, (self.space + 2 * max(self.tracking, 0)) * self.size)

    def _letter(self, character: str) -> Glyph | None:
        draw = dotted if self.manner == "dotted" else letter
        found = draw(self.font.path, self._font_size, character)
        return found or (draw(BUILT_IN, self.size, character) if character.isascii() else None)

    def _letters(self, text: str) -> Iterable[tuple[str, Glyph]]:
        for character in text:
            shape = self._letter(character)
            if shape is None:
                character = unicodedata.normalize("NFKD", character.translate(_STAND_INS))[0]
                shape = self._letter(character)
            if shape:
                yield character, shape

    def _struck(self, shape: Glyph, x: float) -> Glyph:
        """The letter at its place. A typewriter's keys vary in force and in height."""
        ink, top = shape.ink, shape.top
        if self.manner == "typed":
            ink = cv2.convertScaleAbs(ink, alpha=self.rng.uniform(0.6, 1.5))
            top += round(self.rng.normal(0, 0.028) * self.size)
            x += self.rng.normal(0, 0.015) * self.size
        return Glyph(ink, round(x) + shape.left, top, 0)

    def _wobbled(self, word: Glyph) -> Glyph:
        """A hand never draws a letter the same way twice, nor keeps to the line."""
        room = 1 + self.size // 6
        ink = cv2.copyMakeBorder(word.ink, room, room, room, room, cv2.BORDER_CONSTANT)
        height, width = ink.shape
        knots = self.rng.uniform(-0.07, 0.07, (3, 2 + 2 * width // self.size, 2)) * self.size
        shifts = cv2.resize(knots.astype(np.float32), (width, height))
        x = shifts[..., 0] + np.arange(width, dtype=np.float32)
        y = shifts[..., 1] + np.arange(height, dtype=np.float32)[:, None]
        ink = cv2.remap(ink, x, y, cv2.INTER_LINEAR)
        return Glyph(ink, word.left - room, word.top - room, word.advance)


def merge(placed: list[Glyph], advance: float) -> Glyph:
    """One glyph from several that are placed from the same origin."""
    left, top = min(g.left for g in placed), min(g.top for g in placed)
    right = max(g.left + g.ink.shape[1] for g in placed)
    bottom = max(g.top + g.ink.shape[0] for g in placed)
    ink: Pixels = np.zeros((bottom - top, right - left), np.uint8)
    for part, x, y, _ in placed:
        patch = ink[y - top : y - top + part.shape[0], x - left : x - left + part.shape[1]]
        np.maximum(patch, part, out=patch)
    return Glyph(ink, left, top, advance)


def _cropped(text: str, whole: Glyph) -> Word | None:
    x, y, width, height = cv2.boundingRect(whole.ink)
    ink = whole.ink[y : y + height, x : x + width]
    return Word(text, Glyph(ink, whole.left + x, whole.top + y, whole.advance)) if width else None
