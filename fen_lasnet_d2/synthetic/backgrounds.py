"""Pictures with no text in them, some of which look as if they might have."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from ..formats.annotations import LabelledImage
from ..geometry.boxes import bounds
from ..images import Pixels, read_image, resize
from . import marks
from .chance import pick

Colour = tuple[float, ...]
LUMA = (0.3, 0.59, 0.11)


def colour(rng: Generator) -> Colour:
    grey, saturation = rng.uniform(0, 255), pick(rng, (0.1, 0.5, 1.0))
    return tuple((grey + saturation * (rng.uniform(0, 255, 3) - grey)).tolist())


def contrasting(rng: Generator, ground: Colour, least: float) -> Colour:
    """A colour whose brightness differs from the ground's by `least`, which is under 128."""
    while True:
        ink = pick(rng, (colour(rng), colour(rng), (250.0,) * 3, (0.0,) * 3, (255.0,) * 3))
        if abs(np.dot(np.subtract(ink, ground), LUMA)) >= least:
            return ink


def clouds(rng: Generator, size: tuple[int, int], cells: int, spread: float) -> Pixels:
    """Smooth variation around one colour."""
    noise = spread * (rng.normal(size=(cells, cells, 1)) + 0.3 * rng.normal(size=(cells, cells, 3)))
    coarse = np.clip(noise + colour(rng), 0, 255).astype(np.uint8)
    return cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC)


def drawn(rng: Generator, size: tuple[int, int]) -> Pixels:
    """A wall with fences, rows of windows, masts, patterns, specks and loose shapes on it."""
    canvas = clouds(rng, size, pick(rng, (2, 3, 6, 20, 90)), rng.uniform(2, 35))
    _clutter(rng, canvas, int(rng.integers(0, 10)))
    return canvas


def from_photo(rng: Generator, photo: LabelledImage, size: tuple[int, int]) -> Pixels:
    """A part of a labelled photo, with its own text smeared away."""
    assert photo.path
    pixels = read_image(photo.path).copy()
    for region in photo.regions:
        upright = bounds(region.polygon[None])[0]
        margin = 0.2 * min(upright[2:] - upright[:2]) + 2
        left, top, right, bottom = np.maximum(upright + np.multiply(margin, (-1, -1, 1, 1)), 0)
        patch = pixels[int(top) : int(bottom), int(left) : int(right)]
        if patch.size:
            patch[:] = resize(
                cv2.resize(patch, (2, 2), interpolation=cv2.INTER_AREA), patch.shape[1::-1]
            )
    whole = np.array(pixels.shape[1::-1])
    window = np.maximum(np.multiply(size, np.min(whole / size) * rng.uniform(0.6, 1)), 1).astype(
        int
    )
    left, top = (rng.random(2) * (whole - window)).astype(int)
    return np.ascontiguousarray(resize(pixels[top:, left:][: window[1], : window[0]], size))


def background(rng: Generator, size: tuple[int, int], photos: Sequence[LabelledImage]) -> Pixels:
    if not photos or rng.random() < 0.25:
        return drawn(rng, size)
    if rng.random() < 0.5:
        canvas = from_photo(rng, pick(rng, photos), size)
    else:  # One small photo, enlarged, would leave the text as the only sharp thing.
        half = (size[0] + 1) // 2, (size[1] + 1) // 2
        rows = [[from_photo(rng, pick(rng, photos), half) for _ in range(2)] for _ in range(2)]
        canvas = np.vstack([np.hstack(row) for row in rows])[: size[1], : size[0]].copy()
    _clutter(rng, canvas, pick(rng, (0, 0, 1, 3)))
    return canvas


def _clutter(rng: Generator, canvas: Pixels, count: int) -> None:
    for _ in range(count):
        x, y = rng.uniform(-0.1, 0.9, 2) * canvas.shape[1::-1]
        pick(rng, (_lattice, _lattice, _uprights, _wallpaper, _specks, _shape))(rng, canvas, x, y)


def _uprights(rng: Generator, canvas: Pixels, x: float, y: float) -> None:
    """An even fence with rails, or uneven masts with spars and stays."""
    uneven, step, height = pick(rng, (0, 0.35)), rng.uniform(5, 30), rng.uniform(15, 160)
    ink, weight, count = colour(rng), pick(rng, (1, 1, 2, 3, 5)), int(rng.integers(6, 40))
    strokes = (
        [] if uneven else [(x, y + h, x + count * step, y + h) for h in (height / 5, height / 1.3)]
    )
    for post in range(count):
        foot = x + step * (post + rng.normal(0, uneven))
        tip, top = foot + rng.normal(0, 5 * uneven), y + height * rng.uniform(-uneven, uneven)
        strokes.append((foot, y + height, tip, top))
        if uneven and rng.random() < 0.6:
            spar = top + rng.uniform(0.1, 0.5) * height
            strokes.append((tip - step / 3, spar, tip + step / 3, spar))
            strokes.append((tip, top, foot + step * rng.normal(), y + height))
    lines = np.array(strokes).reshape(-1, 2, 2).astype(np.int32)
    cv2.polylines(canvas, list(lines), False, ink, weight, cv2.LINE_AA)


def _wallpaper(rng: Generator, canvas: Pixels, x: float, y: float) -> None:
    height, width = rng.integers(20, 200), rng.integers(80, 400)
    patch = canvas[max(int(y), 0) :, max(int(x), 0) :][:height, :width]
    mask = np.zeros(patch.shape[:2], np.uint8)
    marks.pattern(rng, mask)
    patch[mask > 127] = colour(rng)


def _lattice(rng: Generator, canvas: Pixels, x: float, y: float) -> None:
    step_x, step_y = rng.uniform(6, 40), rng.uniform(10, 90)
    width, height, slope = step_x * rng.uniform(0.15, 0.8), step_y * 0.8, rng.normal(0, 0.1)
    ink, thickness, round_cells = colour(rng), pick(rng, (-1, -1, 1, 2)), rng.random() < 0.25
    columns = rng.integers(4, 24)
    for row in range(rng.integers(1, 6)):
        for column in range(columns):
            left, top = (
                round(x + column * step_x),
                round(y + row * step_y + column * step_x * slope),
            )
            if round_cells:
                cv2.circle(canvas, (left, top), round(width / 2), ink, thickness, cv2.LINE_AA)
            else:
                cv2.rectangle(canvas, (left, top, round(width), round(height)), ink, thickness)


def _specks(rng: Generator, canvas: Pixels, x: float, y: float) -> None:
    base, radius = colour(rng), rng.uniform(2, 10)
    for left, top in rng.normal((x, y), rng.uniform(20, 90), (rng.integers(30, 300), 2)):
        shade = np.add(base, rng.normal(0, 35)).tolist()
        axes = (radius * rng.uniform(1, 3), radius * rng.uniform(0.3, 1))
        cv2.ellipse(canvas, ((left, top), axes, rng.uniform(0, 180)), shade, -1, cv2.LINE_AA)


def _shape(rng: Generator, canvas: Pixels, x: float, y: float) -> None:
    corners = rng.normal((x, y), rng.uniform(10, 200), (rng.integers(3, 6), 2)).astype(np.int32)
    if rng.random() < 0.5:
        cv2.fillPoly(canvas, [corners], colour(rng), cv2.LINE_AA)
    else:
        cv2.polylines(canvas, [corners], False, colour(rng), pick(rng, (1, 2, 5)), cv2.LINE_AA)
