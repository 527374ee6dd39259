"""The running text of a page. Each block is set from `top` in a column, and gives its bottom."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from . import marks, tokens
from .authors import Author
from .chance import log_uniform, pick
from .pens import Line, Pen
from .scripts import LATIN
from .sheets import APART, Sheet
from .studio import Studio
from .vocabulary import CASES

_WIDEST_SPACE = 0.62


@dataclass(frozen=True)
class Column:
    """Where a block is set, by whom, and with what."""

    studio: Studio
    sheet: Sheet
    author: Author
    pen: Pen
    left: float
    measure: float

    @property
    def rng(self) -> Generator:
        return self.studio.rng

    @property
    def right(self) -> float:
        return self.left + self.measure

    def write(self, line: Line, baseline: float, alignment: float = 0) -> None:
        """`alignment` is 0 for the left, 0.5 for the centre and 1 for the right."""
        if line.width <= self.measure + 0.5:
            self.sheet.write(line, self.left + alignment * (self.measure - line.width), baseline)

    def phrase(
        self, measure: float, case: Callable[[str], str] = str, pen: Pen | None = None
    ) -> Line:
        """Terms that fill at most `measure`."""
        return (pen or self.pen).fill(lambda: case(self.author.term()), measure)

    def indented(self, by: float) -> "Column":
        return replace(self, left=self.left + by, measure=self.measure - by)

    def rows(self, top: float, pitch: float, count: int) -> list[float]:
        """Baselines `pitch` ems apart, as many of `count` as the sheet has room for."""
        size = self.pen.size
        baselines = (top + (0.9 + row * pitch) * size for row in range(count))
        return [y for y in baselines if y < self.sheet.height] or [top + 0.9 * size]


Block = Callable[[Column, float], float]


def paragraph(column: Column, top: float, count: int | None = None) -> float:
    """Ragged, centred or justified, and sometimes with its lines numbered."""
    rng, pen, script = column.rng, column.pen, column.pen.script
    shout = script.alphabetic and rng.random() < 0.15
    tightest = 1.0 if script.alphabetic and script.name != "Vietnamese" else 1.2
    if shout and script is LATIN:
        tightest = 0.85
    pitch = tightest + pick(rng, (0.1, 0.4, 0.6, 1.1)) * rng.random()
    alignment = 1 if script.right_to_left else pick(rng, (0,) * 8 + (0.5, 1))
    justified = pen.font.face == "text" and rng.random() < 0.4
    numbered = pitch > 1.15 and rng.random() < 0.06
    body = column.indented(rng.uniform(1.3 + APART, 4) * pen.size) if numbered else column
    baselines = column.rows(top, pitch, count or int(rng.integers(2, 10)))
    for row, baseline in enumerate(baselines, 1):
        last = row == len(baselines)
        line = pen.fill(
            lambda: column.author.prose().upper() if shout else column.author.prose(),
            body.measure * (rng.uniform(0.1, 1) if last else 1),
        )
        if justified and not last and len(line.words) > 1:
            space = line.space + (body.measure - line.width) / (len(line.words) - 1)
            line = replace(line, space=min(space, _WIDEST_SPACE * pen.size))
        body.write(line, baseline, alignment)
        if numbered:
            column.write(pen.line(str(row)), baseline)
    return baselines[-1] + 0.3 * pen.size


def lone_line(column: Column, top: float) -> float:
    """A footer or a caption, across most of the measure."""
    line = column.pen.fill(column.author.prose, column.rng.uniform(0.6, 1) * column.measure)
    column.write(line, top + line.ascent + 1, pick(column.rng, (0, 0.5)))
    return top + line.ascent + line.descent + 1


def heading(column: Column, top: float, largest: float = 2.6) -> float:
    """Up to `largest` times the size of the body, and often spaced out."""
    rng, script = column.rng, column.pen.script
    size = column.pen.size * log_uniform(rng, max(1, largest / 3), largest)
    pen = column.studio.pen(script, size, {"text": 8, "display": 1.5, "script": 0.5})
    if not script.shaped and pen.font.face != "hand" and rng.random() < 0.35:
        pen = replace(pen, tracking=rng.uniform(0.08, 1.05))
    case = pick(rng, (str.upper, str.upper, str.capitalize))
    line = column.phrase(rng.uniform(0.5, 1) * column.measure, case, pen)
    if not line.words:
        line = pen.line(column.author.character())
    column.write(line, top + line.ascent + 1, pick(rng, (0, 0.5)))
    bottom = top + line.ascent + line.descent + 0.15 * pen.size
    if rng.random() < 0.15:
        column.sheet.rule(column.left, column.right, bottom, pick(rng, (1, 2, 3)))
    return bottom + 3


def title(column: Column, top: float) -> float:
    return heading(column, top, largest=12)


def listing(column: Column, top: float) -> float:
    """Items after bullets, which are not text, or after numbers, which are."""
    rng, pen, size = column.rng, column.pen, column.pen.size
    numbering, apart = pick(rng, ("", "", "{}.", "{})", "({})", "{}")), rng.random() < 0.5
    bullet = np.zeros((max(size // 2, 1),) * 2, np.uint8)
    marks.icon(rng, bullet)
    baselines = column.rows(top, rng.uniform(1.2, 2), int(rng.integers(2, 8)))
    for number, baseline in enumerate(baselines, 1):
        label = pen.line(numbering.format(number))
        indent = label.width + (APART + 0.2) * size
        item = pen.fill(column.author.prose, rng.uniform(0.3, 1) * (column.measure - indent))
        if not numbering:
            area = column.sheet.area(
                column.left, baseline - 0.6 * size, column.right, baseline + size
            )
            area = area[: len(bullet), : len(bullet)]
            area[:] = bullet[: area.shape[0], : area.shape[1]]
        if numbering and not apart:
            column.write(replace(item, words=label.words + item.words), baseline)
        else:
            column.write(label, baseline)
            column.indented(indent).write(item, baseline)
    return baselines[-1] + 0.3 * size


def contents(column: Column, top: float) -> float:
    """Entries joined to their page numbers or prices by leaders."""
    rng, pen, size = column.rng, column.pen, column.pen.size
    step, weight = max(round(rng.uniform(0.22, 0.6) * size), 3), max(round(size / 11), 1)
    length = pick(rng, (weight, weight, weight, step - 1 - step // 4))
    prices, priced = tokens.amounts(rng), rng.random() < 0.3
    clear = rng.uniform(0.12, 0.5) * size
    baselines = column.rows(top, rng.uniform(1.2, 2.2), int(rng.integers(3, 12)))
    for baseline in baselines:
        end = pen.line(prices() if priced else str(int(log_uniform(rng, 1, 300))))
        room = column.measure - end.width - 3 * size
        entry = column.phrase(rng.uniform(0.3, 0.9) * room, str.capitalize)
        column.write(entry, baseline)
        column.write(end, baseline, 1)
        start, stop = column.left + entry.width + clear, column.right - end.width - clear
        dashes(column.sheet, start, stop, round(baseline) - weight, step, length, weight)
    return baselines[-1] + 0.3 * size


def codes(column: Column, top: float) -> float:
    """Hashes, keys and links, up to the whole measure long."""
    rng, size = column.rng, column.pen.size
    pen = pick(rng, (column.pen, column.studio.pen(LATIN, size, {"text": 2, "mono": 1})))
    baselines = column.rows(top, rng.uniform(1.2, 2.6), int(rng.integers(1, 6)))
    for baseline in baselines:
        name = pick(rng, ("", "", column.author.word() + ": "))
        text = name + tokens.long_code(rng, round(column.measure / size / 0.42))
        while (line := pen.line(text)).width > column.measure and text:
            text = text[: int(0.97 * len(text) * max(column.measure, 0) / line.width)]
        column.write(line, baseline)
    return baselines[-1] + 0.3 * size


def scatter(column: Column, top: float) -> float:
    """Lone characters, amounts or words with wide room around them."""
    rng, author = column.rng, column.author
    pen = replace(column.pen, size=round(column.pen.size * pick(rng, (1, 1, 1.5, 2.2))))
    case = pick(rng, CASES)
    makers = (author.character, author.character, tokens.amounts(rng), lambda: tokens.figure(rng))
    make = pick(rng, (*makers, lambda: case(author.term())))
    pitch, jitter = rng.uniform(2.2, 4.5), pick(rng, (0, 0, 0.4)) * pen.size
    baselines = replace(column, pen=pen).rows(top + jitter, pitch, int(rng.integers(1, 6)))
    grid = [[pen.line(make()) for _ in range(rng.integers(2, 8))] for _ in baselines]
    step = max(line.width for row in grid for line in row) + rng.uniform(2, 5) * pen.size
    for row, baseline in zip(grid, baselines, strict=True):
        for place, line in enumerate(row):
            if rng.random() < 0.85:
                y = baseline + rng.uniform(-jitter, jitter)
                column.indented(place * step + rng.uniform(0, jitter)).write(line, y)
    return baselines[-1] + 0.3 * pen.size + jitter


def vertical(column: Column, top: float) -> float:
    """Columns of square letters from the right, or a few words of stacked letters."""
    rng, pen, author = column.rng, column.pen, column.author
    if pen.script.shaped:
        return paragraph(column, top)
    square = pen.script.square
    pitch = rng.uniform(1, 1.15) if square else rng.uniform(0.85, 1.12)
    step = (rng.uniform(1.35, 2.1) if square else rng.uniform(2.5, 6)) * pen.size
    room = (column.sheet.height - top) / pen.size / pitch - 0.3
    count = int(min(room, rng.uniform(6, 36) if square else 11))
    for x in np.arange(column.right - 0.6 * pen.size, column.left + 0.6 * pen.size, -step).tolist():
        text = "" if square else author.term().upper()
        length = pick(rng, (count, count, count, round(rng.random() * count))) if square else count
        while square and len(text) < length:
            text += author.prose()
        letters = "".join(c for c in text if c.isalnum() or c in "\u3001\u3002\uff0c")
        column.sheet.write_column(pen.column(letters[: max(length, 0)], pitch), pen, x, top)
    return top + (max(count, 1) * pitch + APART) * pen.size


def figure(column: Column, top: float) -> float:
    """A code, chart or ornament, at times with a caption below or a label up its side."""
    rng, size = column.rng, column.pen.size
    height, width = rng.uniform(1.5, 7) * size, rng.uniform(0.25, 0.7) * column.measure
    left = column.left + rng.random() * (column.measure - width)
    marks.draw_any(rng, column.sheet.area(left, top, left + width, top + height))
    if rng.random() < 0.3:
        label = Sheet.around(column.phrase(height - 0.5 * size), 0.2 * size).sideways()
        if left - label.width > column.left:
            column.sheet.add(label, left - label.width, top)
    if rng.random() < 0.5:
        return top + height
    caption = column.pen.line(tokens.references(rng)())
    baseline = top + height + caption.ascent + rng.uniform(0.15, 0.6) * size
    column.indented(left - column.left).write(caption, baseline)
    return baseline + 0.3 * size


def divider(column: Column, top: float) -> float:
    """A solid, dashed or double rule."""
    rng, size = column.rng, column.pen.size
    step, weight = max(round(rng.uniform(0.3, 0.7) * size), 3), max(round(size / 13), 1)
    length = pick(rng, (step, weight, round(0.55 * step), step - 1))
    for y in range(pick(rng, (1, 1, 1, 2))):
        dashes(column.sheet, column.left, column.right, top + 3 * y * weight, step, length, weight)
    return top + 4 * weight


def dashes(
    sheet: Sheet, left: float, right: float, y: float, step: int, length: int, weight: int
) -> None:
    area = sheet.area(left, round(y), right, round(y) + weight)
    area[:, np.arange(area.shape[1]) % step < length] = 255
