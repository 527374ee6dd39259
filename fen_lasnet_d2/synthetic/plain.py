"""Clear, nearly level words in the built-in font, which a network learns in seconds.

Quick training runs and their expected figures rest on these exact pictures, so they share no
layout with the other kinds, which are free to change.
"""

import cv2
import numpy as np
from numpy.random import Generator

from ..formats.annotations import Region
from ..geometry.boxes import bounds, bounds_to_quads, boxes_to_quads
from .backgrounds import clouds, contrasting
from .chance import pick
from .glyphs import BUILT_IN, Glyph, glyph
from .pens import merge
from .placing import Room, Scene, paste
from .sheets import MARGIN, Sheet
from .vocabulary import CASES, word

_EM = 48
_STACKED_PITCH = 0.92
_FONTS = (BUILT_IN,)


def plain(rng: Generator, size: tuple[int, int]) -> Scene:
    scene, room = Scene(clouds(rng, size, 3, 12)), Room(size)
    for rank in sorted(rng.random(6 + size[0] * size[1] // 25_000), reverse=True):
        font, margin = pick(rng, _FONTS), round(_EM * rng.uniform(0.25, 0.9))
        sheet = (_stacked if rng.random() < 0.05 else _board)(rng, font, margin)
        extent = np.multiply((sheet.width, sheet.height), (18 + 14 * rank) / _EM)
        for _ in range(6):
            box = [*rng.random(2) * size, *extent, rng.uniform(-10, 10)]
            quad = boxes_to_quads(np.array([box]))[0]
            if room.claim(quad):
                x, y = quad.mean(axis=0).astype(int)
                ground = cv2.mean(scene.pixels[max(y - 20, 0) : y + 20, max(x - 40, 0) : x + 40])
                paste(scene, sheet, quad, [(sheet.ink, contrasting(rng, tuple(ground[:3]), 100))])
                break
    return scene


def _stacked(rng: Generator, font: str, margin: int) -> Sheet:
    text, placed = word(rng).upper()[:7], []
    sheet = Sheet(_EM + 2 * margin, round(_EM * _STACKED_PITCH * len(text)) + 2 * margin)
    for row, character in enumerate(text, 1):
        ink, _, top, _ = glyph(font, _EM, character)
        baseline = margin - 0.1 * _EM + row * _EM * _STACKED_PITCH
        placed.append(
            Glyph(ink, round(_EM / 2 + margin - ink.shape[1] / 2), round(baseline) + top, 0)
        )
    _note(sheet, [(text, merge(placed, 0))], _EM)
    return sheet


def _board(rng: Generator, font: str, margin: int) -> Sheet:
    rows, em = [], _EM
    for _ in range(pick(rng, (1, 1, 1, 2, 2, 3, 4))):
        tracking = pick(rng, (0, 0, 0, 0, -0.03, 0.05, 0.12, 0.3))
        space = rng.uniform(0.28, 0.6) + 1.5 * max(tracking, 0)
        case = pick(rng, (*CASES, str.upper, str.capitalize))
        words = [case(word(rng)) for _ in range(pick(rng, (1, 1, 1, 2, 2, 3, 4, 6)))]
        letters = [glyph(font, em, character) for character in "".join(words)]
        gaps = tracking * len(letters) + space * (len(words) - 1)
        rows.append((sum(g.advance for g in letters) + gaps * em, words, em, tracking, space))
        font, em = pick(rng, (font, font, pick(rng, _FONTS))), pick(rng, (em, em, 28, 48))
    leading, alignment = rng.uniform(1.0, 1.5), pick(rng, (0, 0.5, 0.5))
    widest, height = max(row[0] for row in rows), leading * sum(row[2] for row in rows)
    sheet, top = Sheet(round(widest) + 2 * margin, round(height) + 2 * margin), float(margin)
    for width, words, em, tracking, space in rows:
        x, y = margin + alignment * (widest - width), round(top + (leading / 2 + 0.3) * em)
        line = []
        for text in words:
            placed = []
            for letter in (glyph(font, em, character) for character in text):
                placed.append(Glyph(letter.ink, round(x) + letter.left, y + letter.top, 0))
                x += letter.advance + tracking * em
            x += space * em
            line.append((text, merge(placed, 0)))
        _note(sheet, line, em)
        top += leading * em
    return sheet


def _note(sheet: Sheet, line: list[tuple[str, Glyph]], em: int) -> None:
    """Ink the words that fit, and label each by its ink alone."""
    words, margin = [], MARGIN * em
    for text, (ink, left, top, _) in line:
        patch = sheet.area(left, top, left + ink.shape[1], top + ink.shape[0])
        if patch.shape == ink.shape:
            patch |= ink
            x, y, width, height = cv2.boundingRect(ink)
            low = np.array([left + x - margin, top + y - margin])
            high = low + np.add((width, height), 2 * margin)
            upright = np.array([[*low, *high]])
            words.append(Region(bounds_to_quads(upright)[0], text))
    if words:
        corners = np.concatenate([region.polygon for region in words])
        text = " ".join(region.text for region in words)
        sheet.words += words
        sheet.lines.append(Region(bounds_to_quads(bounds(corners[None]))[0], text))
