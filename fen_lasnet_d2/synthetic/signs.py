"""What is written on one sign."""

from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np

from . import blocks, marks, tables, tokens
from .authors import Author
from .chance import log_uniform, pick, pick_weighted
from .curves import Arc, Wave, bend
from .pens import Line, Pen
from .sheets import Sheet
from .studio import Studio
from .vocabulary import CASES

_LETTERINGS = {"text": 11, "display": 5, "script": 1.8, "hand": 0.7, "mono": 0.7, "dots": 0.5}


def sign(studio: Studio, author: Author, size: int) -> Sheet:
    """A sheet whose main lettering has an em of `size` pixels."""
    pen = studio.pen(author.script, size, _LETTERINGS)
    return pick_weighted(studio.rng, _KINDS)(studio, author, pen)


def _wording(author: Author, pen: Pen, count: int) -> Line:
    rng = author.rng
    if not pen.script.shaped and pen.font.face != "hand":
        pen = replace(pen, tracking=pick(rng, (0,) * 7 + (-0.03, 0.05, 0.12, 0.3, rng.random())))
    case = pick(rng, (*CASES, str.capitalize, *(str.upper,) * 2 * (pen.font.face != "hand")))
    source = pick(rng, (author.term, author.term, author.term, author.prose))
    words = [case(source()) for _ in range(count + (not pen.script.spaced))]
    return pen.line(" ".join(words) if pen.script.spaced else "".join(words).replace(" ", ""))


def _board(studio: Studio, author: Author, pen: Pen) -> Sheet:
    """Up to four short lines, of one size or several."""
    rng, size, lines = studio.rng, pen.size, []
    for _ in range(pick(rng, (1, 1, 1, 2, 2, 3, 4))):
        lines.append(_wording(author, pen, pick(rng, (1, 1, 1, 2, 2, 3, 4)) + (pen.size < size)))
        if rng.random() < 0.45:
            author = pick(rng, (author, author, studio.author()))
            pen = studio.pen(author.script, size * pick(rng, (1, 0.75, 0.5)), _LETTERINGS)
    margin, alignment = size * rng.uniform(0.3, 0.8), pick(rng, (0, 0.5, 0.5))
    gap, width = size * log_uniform(rng, 0.08, 0.6), max(line.width for line in lines)
    height = sum(line.ascent + line.descent + gap for line in lines) - gap
    badge = round(min(height, 2 * size)) if rng.random() < 0.15 else 0
    left, top = margin + 1.4 * badge, margin
    sheet = Sheet(left + width + margin, height + 2 * margin)
    if badge:
        marks.icon(rng, sheet.area(margin, margin, margin + badge + 1, margin + badge + 1))
    for line in lines:
        sheet.write(line, left + alignment * (width - line.width), top + line.ascent)
        top += line.ascent + line.descent + gap
    return sheet


def _curved(studio: Studio, author: Author, pen: Pen) -> Sheet:
    rng = studio.rng
    strip = Sheet.around(_wording(author, pen, pick(rng, (1, 2, 2, 3))), 0.25 * pen.size)
    if rng.random() < 0.25:
        slope = rng.uniform(0.25, 0.6)
        rate = min(rng.uniform(4, 9) / strip.width, 0.3 / slope / strip.height)
        return bend(strip, Wave(rate, slope, rng.uniform(0, 6.3)))[0]
    radius = max(strip.width / log_uniform(rng, 0.5, 3.4), 1.6 * strip.height)
    return bend(strip, Arc(radius * pick(rng, (1, 1, -1))))[0]


def _seal(studio: Studio, author: Author, pen: Pen) -> Sheet:
    """Words over and under a centre, between rings."""
    rng, size = studio.rng, pen.size
    radius = rng.uniform(2.6, 4.5) * size
    middle = round(radius + 1.3 * size)
    sheet = Sheet(2 * middle, 2 * middle)
    upper = rng.uniform(2, 4.2)
    # What is left of the circle keeps two ems clear at each side.
    for side, turn in ((1, upper), (-1, 2 * np.pi - upper - 4 * size / radius)):
        line = pen.fill(lambda: author.word().upper(), turn * radius)
        if line.words:
            bent, corner = bend(Sheet.around(line, 0.15 * size), Arc(side * radius))
            sheet.add(bent, *(corner + middle))
    for ring in pick(rng, ((1,), (1, -1), (1, -1), ())):
        reach, weight = round(radius + ring * 0.95 * size), 1 + size // 16
        cv2.circle(sheet.ink, (middle, middle), reach, (255,), weight, cv2.LINE_AA)
    half = 0.6 * (radius - size)
    if rng.random() < 0.5:
        marks.icon(rng, sheet.area(middle - half, middle - half, middle + half, middle + half))
    else:
        line = pen.fill(author.term, 2.4 * half)
        sheet.write(line, middle - line.width / 2, middle + size / 3)
    return sheet


def _stacked(studio: Studio, author: Author, pen: Pen) -> Sheet:
    rng, square = studio.rng, pen.script.square
    text = "".join(author.word() for _ in range(3 if square else 1)).upper()
    if not square and rng.random() < 0.25:
        text = tokens.references(rng)()
    pitch = rng.uniform(1, 1.35) if square else rng.uniform(0.85, 1.12)
    word = pen.column("".join(filter(str.isalnum, text))[:11], pitch)
    if word is None or pen.script.shaped:
        return _board(studio, author, pen)
    margin, (height, width) = pen.size * rng.uniform(0.25, 0.7), word.glyph.ink.shape
    sheet = Sheet(width + 2 * margin, height + 2 * margin)
    sheet.write_column(word, pen, margin - word.glyph.left, margin)
    return sheet


def _lone(studio: Studio, author: Author, pen: Pen) -> Sheet:
    """One character or amount. An ornate letter on its own would be a mere shape."""
    rng, pen = studio.rng, studio.pen(pen.script, pen.size, {"text": 1})
    text = pick(rng, (author.character, tokens.amounts(rng)))()
    return Sheet.around(pen.line(text), pen.size * rng.uniform(0.25, 0.7))


def _meter(studio: Studio, author: Author, pen: Pen) -> Sheet:
    line = studio.display_pen(pen.size).line(tokens.reading(studio.rng))
    return Sheet.around(line, pen.size * studio.rng.uniform(0.2, 0.6))


def _notice(studio: Studio, author: Author, pen: Pen) -> Sheet:
    """A menu, a timetable or the small print of a label."""
    rng, size = studio.rng, round(0.7 * pen.size)
    sheet = Sheet(size * rng.uniform(11, 20), size * rng.uniform(5, 10))
    pen = studio.pen(pen.script, size, {"text": 8, "mono": 1, "hand": 1})
    block = pick(rng, (blocks.paragraph, blocks.paragraph, blocks.contents, tables.table))
    block(blocks.Column(studio, sheet, author, pen, size, sheet.width - 2 * size), size / 2)
    return sheet


def _no_text(studio: Studio, author: Author, pen: Pen) -> Sheet:
    rng, size = studio.rng, pen.size
    sheet = Sheet(size * rng.uniform(2.5, 7), size * rng.uniform(2, 4))
    marks.draw_any(
        rng, sheet.area(size / 4, size / 4, sheet.width - size / 4, sheet.height - size / 4)
    )
    return sheet


_KINDS: dict[Callable[[Studio, Author, Pen], Sheet], float] = {
    _board: 50, _curved: 17, _seal: 4, _stacked: 6, _lone: 8, _meter: 3, _notice: 4, _no_text: 8,
}  # fmt: skip
