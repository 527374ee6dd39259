"""Signs, posed and painted on a background."""

import cv2
import numpy as np
from numpy.random import Generator

from ..geometry.boxes import Array, bounds, boxes_to_quads
from ..images import Pixels
from .backgrounds import Colour, colour, contrasting
from .chance import pick, pick_weighted
from .placing import Layer, Room, Scene, paste
from .sheets import Sheet
from .signs import sign
from .studio import Studio

_PIXELS_A_SIGN = 42_000
_LEGIBLE_HEIGHT = 7
# Above this spread of brightness, a background would swallow bare letters.
_BUSY = 38


def street(studio: Studio, background: Pixels) -> Scene:
    rng, scene = studio.rng, Scene(background)
    height, width = background.shape[:2]
    room, authors = Room((width, height)), [studio.author() for _ in range(3)]
    tries = 0 if rng.random() < 0.03 else 4 + width * height // _PIXELS_A_SIGN
    largest = pick(rng, (48, 64, 64, 100, 200))
    for rank in sorted(rng.random(tries).tolist(), reverse=True):
        em = 16 * (largest / 16) ** (rank**1.5)
        drawn_em = next((size for size in (24, 32, 48, 72) if size >= em), 110)
        sheet = sign(studio, pick(rng, authors), drawn_em)
        extent = np.array([sheet.width, sheet.height]) * em / drawn_em
        extent *= max(min(1, 0.9 * min(width / extent[0], height / extent[1])), 14 / em)
        for _ in range(8):
            shape = _pose(rng, extent)
            low, high = -shape.min(axis=0), (width, height) - shape.max(axis=0)
            quad = shape + low + rng.random(2) * (high - low)
            if room.claim(quad):
                _put_up(rng, scene, sheet, quad, drawn_em)
                break
    return scene


def _put_up(rng: Generator, scene: Scene, sheet: Sheet, quad: Array, em: int) -> None:
    left, top, right, bottom = bounds(quad[None])[0].astype(int)
    mean, spread = cv2.meanStdDev(scene.pixels[top : bottom + 1, left : right + 1])
    ground, busy = tuple(np.ravel(mean).tolist()), float(np.mean(spread)) > _BUSY
    first_word, first_line = len(scene.words), len(scene.lines)
    paste(scene, sheet, quad, _paint(rng, sheet, em, ground, busy))
    words = iter(scene.words[first_word:])
    for line in scene.lines[first_line:]:
        line.ignore = bool(np.hypot(*(line.polygon[0] - line.polygon[-1])) < _LEGIBLE_HEIGHT)
        for _ in line.text.split(" "):
            next(words).ignore = line.ignore


def _pose(rng: Generator, extent: Array) -> Array:
    """A quad around (0, 0)."""
    spread = pick_weighted(rng, {0: 3, 3: 3, 8: 2, 20: 1.5, 70: 1})
    width, height = extent * (rng.uniform(0.65, 1.2), 1)
    quad = boxes_to_quads(np.array([[0, 0, width, height, rng.normal(0, spread)]]))[0]
    # Seen from the side, one end is taller and the uprights lean.
    taper = rng.uniform(-0.15, 0.15) * min(width / height, 1)
    lean = rng.normal(0, 0.07) * min(height / width, 1)
    quad += np.outer((-taper, taper, -taper, taper), quad[0] - quad[3]) / 2
    return np.asarray(quad + np.outer((lean, lean, -lean, -lean), quad[1] - quad[0]))


def _paint(rng: Generator, sheet: Sheet, em: int, ground: Colour, busy: bool) -> list[Layer]:
    """From back to front: board, frame, outline or shadow, and ink."""
    layers = []
    boarded = rng.random() < (0.8 if busy else 0.45)
    if boarded:
        ground = colour(rng)
        layers.append((np.full_like(sheet.ink, rng.integers(225, 256)), ground))
        if rng.random() < 0.35:
            frame, rim = np.full_like(sheet.ink, 255), max(em // 14, 1)
            frame[rim:-rim, rim:-rim] = 0
            layers.append((frame, colour(rng)))
    ink = contrasting(rng, ground, 45 if boarded else 85)
    swallowed = busy and not boarded
    if swallowed or rng.random() < 0.2:
        reach = max(em // 22, 1)
        shadow = not swallowed and rng.random() < 0.5
        kernel = np.ones((2 * reach + 1,) * 2, np.uint8)
        edge = cv2.dilate(sheet.ink, kernel, anchor=(2 * reach,) * 2 if shadow else (-1, -1))
        layers.append((np.asarray(edge, np.uint8), contrasting(rng, ink, 100)))
    return [*layers, (sheet.ink, ink)]
