"""What is written on a sheet: a sign, or an article, form, receipt or screen."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from . import blocks
from .scripts import LATIN, Script
from .typesetting import Sheet, Style
from .vocabulary import CASES, pick

SIGN_FONT_SIZE = 48
_PAGE_FONT_SIZES = (10, 11, 12, 13, 14, 16, 18, 20, 24, 28)
_PAGE_KINDS = {
    "article": (blocks.paragraph, blocks.paragraph, blocks.heading, blocks.table, blocks.scribble),
    "form": (blocks.fields, blocks.fields, blocks.table, blocks.paragraph, blocks.controls),
    "receipt": (blocks.bill, blocks.bill, blocks.heading, blocks.fields, blocks.scribble),
    "screen": (blocks.controls, blocks.controls, blocks.paragraph, blocks.heading, blocks.table),
}


def sign(rng: Generator, fonts: Sequence[str], script: Script = LATIN) -> Sheet:
    """Up to four short lines, or one word of stacked letters."""
    font, size = pick(rng, fonts), SIGN_FONT_SIZE
    margin = round(size * rng.uniform(0.25, 0.9))
    if rng.random() < (0.15 if script.square else 0.05 * (script is LATIN)):
        text = script.word(rng).upper()[:7]
        sheet = Sheet(size + 2 * margin, round(size * 0.92 * len(text)) + 2 * margin)
        sheet.write_stacked(text, Style(font, size), size / 2 + margin, margin - 0.1 * size)
        return sheet

    lines = []
    for _ in range(pick(rng, (1, 1, 1, 2, 2, 3, 4))):
        tracking = pick(rng, (0, 0, 0, 0, -0.03, 0.05, 0.12, 0.3))
        tracking *= 2 if script.square else script.name in ("Latin", "Cyrillic", "Greek")
        style = Style(font, size, tracking, rng.uniform(0.28, 0.6) + 1.5 * max(tracking, 0))
        case = pick(rng, (*CASES, str.upper, str.capitalize))
        count = 1 if script.square else pick(rng, (1, 1, 1, 2, 2, 3, 4, 6))
        lines.append(([case(script.word(rng)) for _ in range(count)], style))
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


def page(
    rng: Generator, fonts: Sequence[str], width: int, height: int, script: Script = LATIN
) -> Sheet:
    """One or two columns of an article, a form, a receipt or a screen."""
    parts = pick(rng, list(_PAGE_KINDS.values()))
    sheet = Sheet(width, height)
    font, size = pick(rng, fonts), pick(rng, _PAGE_FONT_SIZES)
    columns = pick(rng, (1, 1, 2)) if width > 30 * size else 1
    margin = rng.uniform(1, 2.5) * size
    measure = (width - margin) / columns - margin
    for column in range(columns):
        left, top = margin + column * (measure + margin), rng.uniform(0.3, 3) * size
        while top < height - size:
            face = pick(rng, (font, font, pick(rng, fonts)))
            style = Style(face, size, 0, _space(rng, script, 0.55), script)
            block = pick(rng, parts)
            top = block(rng, sheet, style, left, top, measure) + rng.uniform(0.3, 2.5) * size
    return sheet


def prose(
    rng: Generator, fonts: Sequence[str], width: int, height: int, script: Script = LATIN
) -> Sheet:
    """Text from edge to edge, as in the middle of a book's page."""
    sheet = Sheet(width, height)
    style = Style(
        pick(rng, fonts), pick(rng, _PAGE_FONT_SIZES), 0, _space(rng, script, 0.7), script
    )
    shout, margin = rng.random() < 0.1, 1.5 * style.size
    for baseline in np.arange(2 * margin, height - margin, rng.uniform(1.1, 2) * style.size):
        sheet.write(
            blocks.fill(rng, style, width - 2 * margin, shout), style, margin, float(baseline)
        )
    return sheet


def _space(rng: Generator, script: Script, widest: float) -> float:
    return rng.uniform(0.27, widest) + 0.4 * script.square
