"""A page in ink on paper, or on a screen, and what copying does to it."""

import cv2
import numpy as np
import shapely
from numpy.random import Generator
from PIL import Image

from ..formats.annotations import Region
from ..geometry.boxes import Array, bounds_to_quads
from ..images import Pixels
from .backgrounds import LUMA, Colour, colour, contrasting
from .camera import grain, photograph
from .chance import pick, pick_weighted
from .pages import Page
from .placing import Scene, blend, flat
from .scripts import LATIN
from .sheets import Sheet
from .studio import Studio

_SCHEMES = {"white": 10, "paper": 5, "dark": 2, "any": 2, "faint": 1, "same brightness": 0.4}
_BAND_SCHEMES = {"paper": 2, "dark": 2, "any": 3, "faint": 1, "same brightness": 0.5}
_DELICATE = ("faint", "same brightness")
_FINISHES = {"clean": 7, "photographed": 9, "copied": 2, "faded": 1, "bilevel": 2.5}
# Smaller type does not survive being copied or thresholded.
_SMALLEST_WORN = 16
_FAINT_WATERMARK = 36


def print_page(studio: Studio, page: Page) -> Scene:
    rng, sheet = studio.rng, page.sheet
    size, ink = (sheet.width, sheet.height), sheet.ink
    scheme, finish = pick_weighted(rng, _SCHEMES), pick_weighted(rng, _FINISHES)
    banded = bool(page.bands) and rng.random() < 0.15
    delicate = banded or scheme in _DELICATE
    if finish != "clean" and (delicate or page.type_size < _SMALLEST_WORN):
        finish = "photographed"
    if finish == "bilevel":
        pixels = np.asarray(cv2.cvtColor(255 - _bilevel(rng, ink), cv2.COLOR_GRAY2RGB), np.uint8)
        return Scene(pixels, sheet.words, sheet.lines)
    if finish in ("copied", "faded"):
        ink = (_copied if finish == "copied" else _faded)(rng, ink)
    paper, paint = _colours(rng, scheme)
    ground, paints = flat(size, paper), flat(size, paint)
    for band in page.bands if banded else ():
        if rng.random() < 0.6:
            left, top, right, bottom = (round(edge) for edge in band)
            tints = _colours(rng, pick_weighted(rng, _BAND_SCHEMES))
            for canvas, tint in zip((ground, paints), tints, strict=True):
                cv2.rectangle(canvas, (left, top), (right, bottom), tint, -1)
    unsure: list[Region] = []
    if page.bands and not delicate and rng.random() < 0.1:
        mark, unsure = _watermark(studio, sheet)
        ground = blend(ground, flat(size, pick(rng, (paint, contrasting(rng, paper, 90)))), mark)
    pixels = blend(ground, paints, ink)
    if finish != "clean":
        pixels = photograph(rng, pixels, gently=delicate or page.type_size < _SMALLEST_WORN)
    return Scene(pixels, sheet.words + unsure, sheet.lines + unsure)


def _colours(rng: Generator, scheme: str) -> tuple[Colour, Colour]:
    """The ground and the ink."""
    if scheme == "same brightness":
        grey, turn = rng.uniform(95, 160), rng.uniform(0, 2 * np.pi)
        hue = np.cos(turn + np.array([0, 2.1, 4.2]))
        hue -= hue @ LUMA
        hue *= rng.uniform(55, 90) / np.abs(hue).max()
        return tuple((grey + hue).tolist()), tuple((grey - hue).tolist())
    white = (255.0,) * 3
    if scheme == "faint":
        ground = pick(rng, (white, colour(rng), colour(rng)))
        step = rng.uniform(15, 60) * (-1 if np.dot(ground, LUMA) > 110 else 1)
        return ground, tuple(np.clip(np.add(ground, step), 0, 255).tolist())
    paper = tuple((rng.uniform(205, 245) + rng.uniform(-10, 10, 3)).tolist())
    dark = tuple((rng.uniform(0, 45) + rng.uniform(0, 20, 3)).tolist())
    ground = {"white": white, "paper": paper, "dark": dark, "any": colour(rng)}[scheme]
    if scheme in ("white", "paper") and rng.random() < 0.7:
        return ground, (pick(rng, (0, rng.uniform(0, 70))),) * 3
    return ground, contrasting(rng, ground, 100)


def _copied(rng: Generator, ink: Pixels) -> Pixels:
    """Strokes thicken or break up, and dust appears."""
    smudged = cv2.GaussianBlur(ink, (0, 0), 0.6) + grain(rng, ink.shape) * rng.uniform(5, 24)
    hardened = 128 + (smudged - rng.uniform(50, 95)) * rng.uniform(2, 6)
    return np.asarray(np.clip(hardened, 0, 255), np.uint8)


def _faded(rng: Generator, ink: Pixels) -> Pixels:
    """A worn ribbon or thermal head leaves pale patches and streaks."""
    patches = cv2.resize(rng.uniform(0.5, 1, (8, 8)).astype(np.float32), ink.shape[::-1])
    streaks = np.where(rng.random(ink.shape[1]) < 0.04, 0.35, 1).astype(np.float32)
    return np.asarray(ink * patches * streaks, np.uint8)


def _bilevel(rng: Generator, ink: Pixels) -> Pixels:
    """Thresholded, dithered or faxed."""
    kind = pick(rng, ("thresholded", "dithered", "faxed"))
    if kind == "dithered":
        tint = rng.uniform(0, 45)
        grey = cv2.convertScaleAbs(ink, alpha=rng.uniform(0.85, 1.2), beta=tint)
        return np.asarray(Image.fromarray(grey).convert("1").convert("L"))
    if kind == "faxed":  # Half as many rows, and noise on the line.
        height, width = ink.shape
        rows = cv2.resize(ink, (width, (height + 1) // 2), interpolation=cv2.INTER_AREA)
        noisy = np.repeat(rows + grain(rng, rows.shape) * rng.uniform(8, 22), 2, axis=0)
        noisy[:, rng.random(width) < 0.001] = 255
        return np.asarray(noisy[:height] > rng.uniform(60, 85), np.uint8) * np.uint8(255)
    return np.asarray(ink > rng.uniform(55, 115), np.uint8) * np.uint8(255)


def _watermark(studio: Studio, sheet: Sheet) -> tuple[Pixels, list[Region]]:
    """A large pale word. Unless it is faint, its parts clear of other text are don't-care."""
    rng = studio.rng
    line = studio.pen(LATIN, 96, {"text": 1}).line(studio.author(LATIN).word(300).upper())
    stamp, level = Sheet.around(line, 8), rng.uniform(12, 85)
    scale = rng.uniform(0.6, 1) * min(sheet.width / stamp.width, sheet.height / stamp.height / 3)
    centre = np.array([stamp.width, stamp.height]) / 2
    turn = pick(rng, (0, rng.uniform(15, 55)))
    matrix = np.asarray(cv2.getRotationMatrix2D(centre.tolist(), turn, scale), np.float64)
    matrix[:, 2] += rng.uniform(0.35, 0.65, 2) * (sheet.width, sheet.height) - centre
    pale = cv2.convertScaleAbs(stamp.ink, alpha=level / 255)
    mark = np.asarray(cv2.warpAffine(pale, matrix, (sheet.width, sheet.height)), np.uint8)
    if level < _FAINT_WATERMARK:
        return mark, []
    side = stamp.height / 3
    corners = np.mgrid[: stamp.width : side, : stamp.height - 1 : side].reshape(2, -1).T
    cells: Array = bounds_to_quads(np.hstack([corners, corners + side]))
    cells = cells @ matrix[:, :2].T + matrix[:, 2]
    text = shapely.STRtree([shapely.Polygon(region.polygon) for region in sheet.lines])
    clear = np.all((cells >= 0) & (cells <= (sheet.width, sheet.height)), axis=(1, 2))
    clear[text.query(shapely.polygons(cells), "intersects")[0]] = False
    return mark, [Region(cell, ignore=True) for cell in cells[clear]]
