"""The fonts at hand: which are readable, what each is for, and how often it is chosen."""

import json
import os
import re
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

import cv2
import numpy as np
from numpy.random import Generator
from PIL import features

from ..files import cached_bytes, checksum
from ..geometry.boxes import Array
from .chance import pick_weighted
from .glyphs import BUILT_IN, glyph, has, open_font
from .scripts import LATIN, SCRIPTS, Script

Face = Literal["text", "mono", "hand", "display", "segment"]
Folders = tuple[Path, ...]

_SYSTEM_FOLDERS = (
    "/usr/share/fonts",
    "/usr/local/share/fonts",
    "~/.local/share/fonts",
    "/System/Library/Fonts",
    "/Library/Fonts",
    "C:/Windows/Fonts",
)
# These are matched with "folder/file". The first map letters to pictures, or are too faint.
_UNSUITABLE = re.compile(
    "symbol|ding|math|emoji|icon|awesome|D050000L|initials|keyboard|barcode|weather|semaphor|"
    "hairline|thin(?!g)|(extra|ultra)-?light|unifont_|StoryTime|loopy|logix|^drm/|^fetamont/",
    re.IGNORECASE,
)
_HAND = re.compile(
    "(?<!tran)script(?!s)|hand(?!med)|comic|breip|bwht|dkg|ecolier|humor|kristi|sjfonts|tomson|miama|"
    "leckerli|marker|brush|casual|graphlite|slogantype|chancery|z003|punknova|nanumpen",
    re.IGNORECASE,
)
_DISPLAY = re.compile(
    "aenigma|qualitype|dustin|slavonic|yfonts|missaali|aboensis|lobster|bebas|cyklop|slabone|"
    "sketch|femke|uncial|staypuft|cinzel|poiret|almendra|smiley|black|heavy|outline|shadow|unifont",
    re.IGNORECASE,
)
# Most documents are set in a few designs, which these fonts are or imitate.
_EVERYDAY = re.compile(
    "liberation|nimbus|arial|helvet|times|courier|carlito|calibri|dejavu|roboto|opensans|^cmun|"
    "notos(ans|erif)(cjk|arabic|hebrew|thai|bengali|devanagari)?-|naskh",
    re.IGNORECASE,
)
_SLANTED = re.compile("ital|obli|slant", re.IGNORECASE)
_PROBE, _PROBE_SIZE = "AEHKNOSZ2357", 24
# The least likeness to the built-in font's letters. Leaning and handwritten ones need half.
_READABLE = 0.42
# The least advance of an H in its own heights, and the least share of its box that is ink.
_NARROWEST, _FAINTEST = 0.45, 0.13
_SURVEY_VERSION = 3


class Font(NamedTuple):
    """`scale` brings a font that is drawn unusually small or large to the usual capital height."""

    path: str
    family: str
    face: Face
    scripts: list[str]
    slanted: bool = False
    scale: float = 1.0


def pick_script(rng: Generator, folders: Folders) -> Script:
    """One that a font at hand can write."""
    return pick_weighted(rng, {s: s.share for s in SCRIPTS if _choices(folders, s, "text")[0]})


def pick_font(rng: Generator, folders: Folders, script: Script, face: Face) -> Font:
    """One with this face, or failing that an ordinary one."""
    fonts, totals = _choices(folders, script, face)
    if not fonts:
        fonts, totals = _choices(folders, script, "text")
    return fonts[int(totals.searchsorted(rng.random() * totals[-1]))]


@cache
def catalogue(folders: Folders = ()) -> list[Font]:
    """The readable fonts of the system and of `folders`. The survey is kept in the user's cache."""
    paths = sorted(
        {
            os.path.join(parent, name)
            for folder in (*map(Path, _SYSTEM_FOLDERS), *folders)
            for parent, _, names in os.walk(folder.expanduser().absolute())
            for name in names
            if name.lower().endswith((".ttf", ".otf", ".ttc"))
        }
    )
    files = [(path, os.path.getsize(path)) for path in paths if os.path.exists(path)]

    def survey() -> bytes:
        return json.dumps([font for path, _ in files if (font := _examine(path))]).encode()

    key = f"{_SURVEY_VERSION} {checksum(json.dumps(files).encode())}"
    found = json.loads(cached_bytes("fonts", key, survey, 20_000_000))
    return [Font(BUILT_IN, "built-in", "text", [LATIN.name]), *(Font(*row) for row in found)]


@cache
def _choices(folders: Folders, script: Script, face: Face) -> tuple[list[Font], Array]:
    """Fonts, and the running total of their weights. A family's size adds little to its weight."""
    fonts = [f for f in catalogue(folders) if f.face == face and script.name in f.scripts]
    if script.shaped and not features.check("raqm"):
        fonts = []
    sizes = Counter(font.family for font in fonts)
    weights = [
        min(sizes[font.family] ** 0.3, 2)
        / sizes[font.family]
        * (0.3 if font.slanted else 1)
        * (6 if _EVERYDAY.search(Path(font.path).name) else 1)
        for font in fonts
    ]
    return fonts, np.cumsum(weights)


def _examine(path: str) -> Font | None:
    name = "/".join(Path(path).parts[-2:])
    if _UNSUITABLE.search(name):
        return None
    try:
        family, style = (part or "" for part in open_font(path, _PROBE_SIZE).getname())
    except OSError:
        return None
    if family.startswith("DSEG"):
        return Font(path, family[:5], "segment", [LATIN.name], scale=0.75)
    # Unifont has every letter, but no rules for joining them.
    candidates = (s for s in SCRIPTS if not (s.shaped and family.startswith("Unifont")))
    scripts = [script.name for script in candidates if has(path, script.sample)]
    face: Face = "hand" if _HAND.search(name) else "display" if _DISPLAY.search(name) else "text"
    slanted, scale = bool(_SLANTED.search(style)), 1.0
    if LATIN.name in scripts:
        if _likeness(path) < _READABLE * (0.5 if face == "hand" or slanted else 1):
            return None
        narrow, wide = (glyph(path, _PROBE_SIZE, c) for c in "iH")
        if face == "text" and narrow.advance == wide.advance:
            face = "mono"
        _, _, width, height = cv2.boundingRect(wide.ink)
        if wide.advance < _NARROWEST * height or wide.ink.sum() < _FAINTEST * 255 * width * height:
            return None
        capital = height / _PROBE_SIZE
        scale = min(max(capital, 0.62), 0.76) / capital
    first_word = re.split(r"[\s\d-]", family + " ")[0].lower()
    return Font(path, first_word, face, scripts, slanted, scale) if scripts else None


def _likeness(path: str) -> float:
    """How well some capitals and digits correlate with the built-in font's, up to 1."""
    if not has(path, _PROBE + "i"):
        return 0.0
    return float(np.mean([_outline(path, c) @ _outline(BUILT_IN, c) for c in _PROBE]))


def _outline(path: str, character: str) -> Array:
    """A letter's rough shape whatever its size and weight, as a unit vector."""
    ink = glyph(path, _PROBE_SIZE, character).ink
    x, y, width, height = cv2.boundingRect(ink)
    tight = ink[y : y + height, x : x + width].astype(np.float64)
    shape = cv2.GaussianBlur(cv2.resize(tight, (12, 12), interpolation=cv2.INTER_AREA), (0, 0), 1)
    centred = np.ravel(shape) - np.mean(shape)
    return np.asarray(centred / (np.linalg.norm(centred) + 1e-6))
