"""The ink of one letter, or of one shaped word."""

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..images import Pixels

# Pillow carries this font, so it is the same on every machine.
BUILT_IN = ""
_IN_NO_FONT = "\U0010fffd"
_DOTS_PER_EM = 11


class Glyph(NamedTuple):
    ink: Pixels
    left: int
    top: int  # from the baseline
    advance: float


@lru_cache(maxsize=256)
def open_font(path: str, size: int, shaped: bool = False) -> ImageFont.FreeTypeFont:
    if path != BUILT_IN:
        engine = ImageFont.Layout.RAQM if shaped else ImageFont.Layout.BASIC
        return ImageFont.truetype(path, size, layout_engine=engine)
    font = ImageFont.load_default(size)
    assert isinstance(font, ImageFont.FreeTypeFont)
    return font


@lru_cache(maxsize=10_000)
def glyph(path: str, size: int, text: str, shaped: bool = False) -> Glyph:
    font = open_font(path, size, shaped)
    mask, (left, top) = font.getmask2(text, "L", anchor="ls")
    canvas = Image.new("L", (max(mask.size[0], 1), max(mask.size[1], 1)))
    ImageDraw.Draw(canvas).draw.draw_bitmap((0, 0), mask, 255)
    return Glyph(np.asarray(canvas), left, top, font.getlength(text))


@lru_cache(maxsize=10_000)
def letter(path: str, size: int, character: str) -> Glyph | None:
    """None if the font lacks it: it is then blank, or looks like one that no font has."""
    try:
        found, missing = glyph(path, size, character), glyph(path, size, _IN_NO_FONT)
    except OSError:
        return None
    return found if found.ink.any() and not np.array_equal(found.ink, missing.ink) else None


def has(path: str, characters: str) -> bool:
    return all(letter(path, 24, character) for character in characters)


@lru_cache(maxsize=2_000)
def dotted(path: str, size: int, character: str) -> Glyph | None:
    """The letter as a matrix of pins or lamps shows it."""
    pitch = max(2, size // _DOTS_PER_EM)
    coarse = letter(path, round(size / pitch), character)
    if coarse is None:
        return None
    ink = np.kron(coarse.ink > 0.42 * coarse.ink.max(), _dot(pitch))
    return Glyph(ink, coarse.left * pitch, coarse.top * pitch, coarse.advance * pitch)


@cache
def _dot(pitch: int) -> Pixels:
    offsets = np.arange(pitch) - (pitch - 1) / 2 + 0.25
    inside = 0.43 * pitch + 0.5 - np.hypot(offsets, offsets[:, None])
    return (255 * inside.clip(0, 1)).astype(np.uint8)
