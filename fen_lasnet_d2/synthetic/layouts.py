"""What is written on a sheet: a sign, or a page of prose, tables and form fields."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from .typesetting import Sheet, Style
from .vocabulary import CASES, number, pick, word

SIGN_FONT_SIZE = 48
_PAGE_FONT_SIZES = (10, 11, 12, 13, 14, 16, 18, 20, 24, 28)


def sign(rng: Generator, fonts: Sequence[str]) -> Sheet:
    """Up to four short lines, or one word of stacked letters."""
    font, size = pick(rng, fonts), SIGN_FONT_SIZE
    margin = round(size * rng.uniform(0.25, 0.9))
    if rng.random() < 0.05:
        text = word(rng).upper()[:7]
        sheet = Sheet(size + 2 * margin, round(size * 0.92 * len(text)) + 2 * margin)
        sheet.write_stacked(text, Style(font, size), size / 2 + margin, margin - 0.1 * size)
        return sheet

    lines = []
    for _ in range(pick(rng, (1, 1, 1, 2, 2, 3, 4))):
        tracking = pick(rng, (0, 0, 0, 0, -0.03, 0.05, 0.12, 0.3))
        style = Style(font, size, tracking, rng.uniform(0.28, 0.6) + 1.5 * max(tracking, 0))
        case = pick(rng, (*CASES, str.upper, str.capitalize))
        lines.append(([case(word(rng)) for _ in range(pick(rng, (1, 1, 1, 2, 2, 3, 4)))], style))
        font, size = pick(rng, (font, font, pick(rng, fonts))), pick(rng, (size, size, 28, 48))
    leading, alignment = rng.uniform(1.0, 1.5), pick(rng, (0, 0.5, 0.5))
    width = max(style.width(words) for words, style in lines)
    height = leading * sum(style.size for _, style in lines)
    sheet = Sheet(round(width) + 2 * margin, round(height) + 2 * margin)
    top = float(margin)
    for words, style in lines:
        left = margin + alignment * (width - style.width(words))
        sheet.write(words, style, left, top + (leading / 2 + 0.3) * style.size)
        top += leading * style.size
    return sheet


def page(rng: Generator, fonts: Sequence[str], width: int, height: int) -> Sheet:
    """One or two columns of headings, paragraphs, tables and fields."""
    sheet = Sheet(width, height)
    font, size = pick(rng, fonts), pick(rng, _PAGE_FONT_SIZES)
    columns = pick(rng, (1, 1, 2)) if width > 30 * size else 1
    margin = rng.uniform(1, 2.5) * size
    measure = (width - margin) / columns - margin
    for column in range(columns):
        left, top = margin + column * (measure + margin), rng.uniform(0.3, 3) * size
        while top < height - size:
            style = Style(
                pick(rng, (font, font, pick(rng, fonts))), size, 0, rng.uniform(0.27, 0.55)
            )
            block = pick(rng, (_paragraph, _paragraph, _heading, _table, _fields))
            top = block(rng, sheet, style, left, top, measure) + rng.uniform(0.3, 2.5) * size
    return sheet


def prose(rng: Generator, fonts: Sequence[str], width: int, height: int) -> Sheet:
    """Text from edge to edge, as in the middle of a book's page."""
    sheet = Sheet(width, height)
    style = Style(pick(rng, fonts), pick(rng, _PAGE_FONT_SIZES), 0, rng.uniform(0.27, 0.7))
    shout, margin = rng.random() < 0.1, 1.5 * style.size
    for baseline in np.arange(2 * margin, height - margin, rng.uniform(1.1, 2) * style.size):
        sheet.write(_fill(rng, style, width - 2 * margin, shout), style, margin, float(baseline))
    return sheet


def _fill(rng: Generator, style: Style, measure: float, shout: bool = False) -> list[str]:
    words: list[str] = []
    while True:
        text = word(rng, prose=True)
        text = text.upper() if shout else text.capitalize() if rng.random() < 0.2 else text
        measure -= style.width([text]) + style.space * style.size
        if measure < 0:
            return words
        words.append(text)


def _paragraph(
    rng: Generator, sheet: Sheet, style: Style, left: float, top: float, measure: float
) -> float:
    leading, shout, count = rng.uniform(1.08, 1.7), rng.random() < 0.15, rng.integers(2, 8)
    for line in range(count):
        top += leading * style.size
        share = rng.uniform(0.2, 1) if line == count - 1 else 1
        sheet.write(_fill(rng, style, share * measure, shout), style, left, top)
    return top


def _heading(
    rng: Generator, sheet: Sheet, style: Style, left: float, top: float, measure: float
) -> float:
    style = Style(style.font, pick(rng, [s for s in (18, 24, 28, 48) if s > style.size]))
    words = _fill(rng, style, rng.uniform(0.4, 1) * measure, shout=rng.random() < 0.5)
    indent = pick(rng, (0, 0.5)) * (measure - style.width(words))
    sheet.write(words, style, left + indent, top + style.size)
    return top + 1.2 * style.size


def _table(
    rng: Generator, sheet: Sheet, style: Style, left: float, top: float, measure: float
) -> float:
    columns = max(1, round(measure / style.size / rng.uniform(7, 14)))
    cell, row_height = measure / columns, rng.uniform(1.4, 2.4) * style.size
    rule, numeric = pick(rng, (0, 120, 255)), rng.random(columns) < 0.5
    for _ in range(rng.integers(2, 7)):
        for column in range(columns):
            x = left + column * cell
            words = [number(rng)] if numeric[column] else _fill(rng, style, cell - 2 * style.size)
            if rng.random() < 0.85 and style.width(words) < cell - style.size:
                sheet.write(words, style, x + style.size / 3, top + row_height / 2 + style.size / 3)
            if rule:
                corners = (round(x), round(top)), (round(x + cell), round(top + row_height))
                cv2.rectangle(sheet.ink, *corners, (rule,))
        top += row_height
    return top


def _fields(
    rng: Generator, sheet: Sheet, style: Style, left: float, top: float, measure: float
) -> float:
    case, size = pick(rng, CASES[1:]), style.size
    for _ in range(rng.integers(1, 5)):
        top += rng.uniform(1.5, 2.6) * size
        name = [case(word(rng)) + ":"]
        sheet.write(name, style, left, top)
        start, end = left + style.width(name) + size, left + rng.uniform(0.6, 1) * measure
        if start < end:
            y, dash = round(top + rng.uniform(0.1, 0.35) * size), pick(rng, (1, 1, 1, 3, 5))
            sheet.ink[y : y + 1, round(start) : round(end) : dash] = 255
            answer = _fill(rng, style, rng.random() * (end - start - size))
            sheet.write(answer, style, start + size, top)
    return top + 0.4 * size
