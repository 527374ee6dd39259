"""The fonts at hand, and their glyphs."""

import re
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from ..images import Pixels
from .scripts import LATIN, SCRIPTS, Script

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
def system_fonts(script: Script = LATIN) -> tuple[str, ...]:
    """Those of the built-in and installed fonts that have the script, and Latin for its numbers."""
    if script is not LATIN:
        return tuple(font for font in system_fonts() if _has(font, script.sample))
    paths = sorted(path for f in _FOLDERS for path in Path(f).expanduser().rglob("*.[ot]t[fc]"))
    suitable = (str(path) for path in paths if not _UNSUITABLE.search(path.name))
    return (BUILT_IN, *(font for font in suitable if _has(font, script.sample)))


def pick_script(rng: Generator) -> Script:
    """One that an installed font can write."""
    usable = [script for script in SCRIPTS if system_fonts(script)]
    shares = np.array([script.share for script in usable])
    return usable[rng.choice(len(usable), p=shares / shares.sum())]


@lru_cache(maxsize=200_000)
def glyph(font: str, size: int, character: str) -> Glyph:
    face = _face(font, size)
    left, top, right, bottom = map(int, face.getbbox(character, anchor="ls"))
    canvas = Image.new("L", (max(right - left, 1), max(bottom - top, 1)))
    ImageDraw.Draw(canvas).text((-left, -top), character, 255, face, anchor="ls")
    return Glyph(np.asarray(canvas), left, top, face.getlength(character))


@lru_cache(maxsize=512)
def _face(font: str, size: int) -> ImageFont.FreeTypeFont:
    if font != BUILT_IN:
        return ImageFont.truetype(font, size, layout_engine=ImageFont.Layout.BASIC)
    face = ImageFont.load_default(size)
    assert isinstance(face, ImageFont.FreeTypeFont)
    return face


def _has(font: str, letters: str) -> bool:
    """A missing letter looks like one that no font has."""
    try:
        shapes = {glyph(font, 16, letter).ink.tobytes() for letter in letters + "\U0010fffd"}
        return len(shapes) > len(letters)
    except OSError:
        return False
