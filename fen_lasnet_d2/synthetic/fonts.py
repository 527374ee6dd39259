"""The fonts at hand, and their glyphs."""

import re
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..images import Pixels

# Pillow carries this font, so it is the same on every machine.
BUILT_IN = ""

_FOLDERS = (
    "/usr/share/fonts",
    "/usr/local/share/fonts",
    "~/.local/share/fonts",
    "/System/Library/Fonts",
    "/Library/Fonts",
    "C:/Windows/Fonts",
)
# These map letters to pictures, or are too faint to read at small sizes.
_UNSUITABLE = re.compile("symbol|ding|math|emoji|D050000L|initials|hairline|thin", re.IGNORECASE)


class Glyph(NamedTuple):
    ink: Pixels
    left: int
    top: int  # from the baseline
    advance: float


@cache
def system_fonts() -> tuple[str, ...]:
    """The built-in font, and each installed one that has Latin letters."""
    paths = sorted(path for f in _FOLDERS for path in Path(f).expanduser().rglob("*.[ot]tf"))
    suitable = (str(path) for path in paths if not _UNSUITABLE.search(path.name))
    return (BUILT_IN, *filter(_has_letters, suitable))


@lru_cache(maxsize=200_000)
def glyph(font: str, size: int, character: str) -> Glyph:
    face = _face(font, size)
    left, top, right, bottom = map(int, face.getbbox(character, anchor="ls"))
    canvas = Image.new("L", (max(right - left, 1), max(bottom - top, 1)))
    ImageDraw.Draw(canvas).text((-left, -top), character, 255, face, anchor="ls")
    return Glyph(np.asarray(canvas), left, top, face.getlength(character))


@lru_cache(maxsize=64)
def _face(font: str, size: int) -> ImageFont.FreeTypeFont:
    if font != BUILT_IN:
        return ImageFont.truetype(font, size, layout_engine=ImageFont.Layout.BASIC)
    face = ImageFont.load_default(size)
    assert isinstance(face, ImageFont.FreeTypeFont)
    return face


def _has_letters(font: str) -> bool:
    try:
        return len({glyph(font, 16, character).ink.tobytes() for character in "aZ7\ue7ff"}) == 4
    except OSError:
        return False
