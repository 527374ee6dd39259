"""A mask of ink, with the words and the lines that are on it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import cv2
import numpy as np

from ..formats.annotations import Region
from ..geometry.boxes import Array
from ..images import Pixels
from .glyphs import Glyph
from .pens import Line, Pen, Word

Bounds = tuple[float, float, float, float]

# All in ems. Labels in the public sets leave about this much room around the ink.
MARGIN = 0.09
# A gap between two lines of a row that nobody would take for a space.
APART = 1.3
_SHORTEST_WORD = 0.35


class Sheet:
    """Whatever would not fit on it whole is left out, so no text is ever cut."""

    def __init__(self, width: float, height: float) -> None:
        self.width, self.height = max(round(width), 1), max(round(height), 1)
        self.ink: Pixels = np.zeros((self.height, self.width), np.uint8)
        self.words: list[Region] = []
        self.lines: list[Region] = []

    @classmethod
    def around(cls, line: Line, margin: float) -> "Sheet":
        """A sheet for one line, with `margin` pixels around its ink."""
        glyphs = [word.glyph for word in _placed(line, 0, 0)]
        if not glyphs:
            return cls(1, 1)
        left = min(glyph.left for glyph in glyphs)
        right = max(glyph.left + glyph.ink.shape[1] for glyph in glyphs)
        room = round(margin)
        sheet = cls(right - left + 2 * room, line.ascent + line.descent + 2 * room)
        sheet.write(line, room - left, room + line.ascent)
        return sheet

    def write(self, line: Line, x: float, baseline: float) -> None:
        """Set a line with its left end at `x`."""
        words, size, y = _placed(line, x, baseline), line.pen.size, round(baseline)
        if not words or not all(self._holds(word.glyph) for word in words):
            return
        boxes, waist = [], y - line.pen.x_height
        for word in words:
            left, top, right, bottom = self._stamp(word.glyph)
            boxes.append(self._padded((left, min(top, waist), right, max(bottom, y)), size))
        self.words += [Region(_quad(box), w.text) for box, w in zip(boxes, words, strict=True)]
        self.lines.append(Region(_quad(_union(boxes)), " ".join(word.text for word in words)))

    def write_column(self, word: Word | None, pen: Pen, centre: float, top: float) -> None:
        """Set what `Pen.column` gave. Its label starts at the top right, and so runs down."""
        if word is None:
            return
        glyph = word.glyph._replace(left=word.glyph.left + round(centre), top=round(top))
        if self._holds(glyph):
            quad = np.roll(_quad(self._padded(self._stamp(glyph), pen.size)), -1, axis=0)
            self.words.append(Region(quad, word.text))
            self.lines.append(Region(quad.copy(), word.text))

    def add(self, other: "Sheet", x: float, y: float) -> None:
        """Lay another sheet on this one, with its top left corner at (x, y)."""
        glyph = Glyph(other.ink, round(x), round(y), 0)
        if self._holds(glyph):
            self._stamp(glyph)
            self.take_labels(other, lambda polygon: polygon + np.array([glyph.left, glyph.top]))

    def take_labels(self, other: "Sheet", move: Callable[[Array], Array]) -> None:
        self.words += [replace(word, polygon=move(word.polygon)) for word in other.words]
        self.lines += [replace(line, polygon=move(line.polygon)) for line in other.lines]

    def sideways(self) -> "Sheet":
        """Turned to read upwards."""
        turned = Sheet(self.height, self.width)
        turned.ink[:] = np.rot90(self.ink)
        turned.take_labels(self, lambda p: np.stack([p[:, 1], self.width - p[:, 0]], axis=1))
        return turned

    def area(self, left: float, top: float, right: float, bottom: float) -> Pixels:
        """A view of the ink within these bounds, which may be empty."""
        x0, y0, x1, y1 = (max(round(edge), 0) for edge in (left, top, right, bottom))
        return self.ink[y0:y1, x0:x1]

    def shade(self, bounds: Bounds, level: int = 255) -> None:
        area = self.area(*bounds)
        np.maximum(area, level, out=area)

    def invert(self, bounds: Bounds) -> None:
        area = self.area(*bounds)
        np.subtract(255, area, out=area)

    def rule(self, left: float, right: float, y: float, weight: int = 1, level: int = 255) -> None:
        self.shade((left, round(y), right, round(y) + weight), level)

    def frame(self, bounds: Bounds, weight: int = 1, level: int = 255) -> None:
        left, top, right, bottom = map(round, bounds)
        cv2.rectangle(self.ink, (left, top), (right, bottom), (level,), weight)

    def _holds(self, glyph: Glyph) -> bool:
        height, width = glyph.ink.shape
        return 0 <= glyph.left <= self.width - width and 0 <= glyph.top <= self.height - height

    def _stamp(self, glyph: Glyph) -> Bounds:
        ink, left, top, _ = glyph
        right, bottom = left + ink.shape[1], top + ink.shape[0]
        patch = self.ink[top:bottom, left:right]
        np.maximum(patch, ink, out=patch)
        return left, top, right, bottom

    def _padded(self, bounds: Bounds, size: int) -> Bounds:
        left, top, right, bottom = bounds
        above = MARGIN * size
        beside = max(above, (_SHORTEST_WORD * size - (right - left)) / 2)
        return (
            max(left - beside, 0),
            max(top - above, 0),
            min(right + beside, self.width),
            min(bottom + above, self.height),
        )


def _placed(line: Line, x: float, baseline: float) -> list[Word]:
    """The words, still in reading order, each moved to its place."""
    step, placed = -1 if line.pen.script.right_to_left else 1, []
    for text, (ink, left, top, advance) in line.words[::step]:
        placed.append(Word(text, Glyph(ink, round(x) + left, round(baseline) + top, advance)))
        x += advance + line.space
    return placed[::step]


def _union(boxes: Sequence[Bounds]) -> Bounds:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def _quad(bounds: Bounds) -> Array:
    left, top, right, bottom = bounds
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], np.float64)
