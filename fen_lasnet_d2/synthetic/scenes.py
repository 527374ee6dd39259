"""Putting sheets of text into a picture, as a camera or a scanner would see it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import cv2
import numpy as np
import shapely
from numpy.random import Generator

from ..formats.annotations import LabelledImage, Region
from ..geometry.boxes import Array, bounds, bounds_to_quads, boxes_to_quads
from ..images import Pixels, resize
from . import backgrounds, layouts
from .backgrounds import Colour, colour, contrasting
from .fonts import BUILT_IN, pick_script, system_fonts
from .materials import NO_MATERIALS, Materials
from .scripts import LATIN
from .typesetting import Sheet
from .vocabulary import pick

KINDS = ("mixed", "signs", "pages", "prose", "crops", "plain")


@dataclass
class Scene:
    """A picture, labelled both by word and by line."""

    pixels: Pixels
    words: list[Region] = field(default_factory=list)
    lines: list[Region] = field(default_factory=list)


def generate(
    seed: int | Sequence[int],
    kind: str = "mixed",
    size: tuple[int, int] = (640, 640),
    photos: Sequence[LabelledImage] = (),
    materials: Materials = NO_MATERIALS,
) -> Scene:
    """One scene. The same arguments and installed fonts give the same scene.

    Args:
        kind: "signs", "pages", both ("mixed"), solid "prose", or "plain": clear, nearly level
            words in the built-in font, which a network learns in seconds.
        size: width and height.
        photos: labelled photos to use as backgrounds.
        materials: further fonts and texts.
    """
    rng = np.random.default_rng(seed)
    if kind == "plain":
        scene = Scene(backgrounds.clouds(rng, size, 3, 12))
        _add_signs(rng, scene, plain=True)
        return scene
    if kind in ("pages", "prose") or (kind == "mixed" and rng.random() < 0.3):
        layout = layouts.prose if kind == "prose" else layouts.page
        script = pick(rng, (LATIN, pick_script(rng)))
        scene = _print(rng, layout(rng, system_fonts(script), *size, script))
    else:
        scene = Scene(backgrounds.background(rng, size, photos))
        _add_signs(rng, scene, plain=False)
    scene.pixels = _photograph(rng, scene.pixels)
    return scene


def _print(rng: Generator, sheet: Sheet) -> Scene:
    size = sheet.ink.shape[::-1]
    paper = pick(rng, ((255.0,) * 3, (255.0,) * 3, tuple(rng.uniform(205, 250, 3)), colour(rng)))
    ink = contrasting(rng, paper, 110)
    if rng.random() < 0.3:  # A photocopy: strokes thicken or break up, and dust appears.
        grain = rng.standard_normal(sheet.ink.shape, np.float32) * rng.uniform(5, 28)
        smudged = cv2.GaussianBlur(sheet.ink, (0, 0), 0.6) + grain - rng.uniform(55, 100)
        sheet.ink = np.clip(128 + smudged * rng.uniform(2, 6), 0, 255).astype(np.uint8)
    scene = Scene(np.full((size[1], size[0], 3), paper, np.uint8))
    degrees = pick(rng, (0, 0, rng.normal(0, 1)))
    quad = boxes_to_quads(np.array([[size[0] / 2, size[1] / 2, *size, degrees]]))[0]
    _paste(scene, sheet, quad, [(sheet.ink, ink)])
    for regions in (scene.words, scene.lines):  # The turn can push the last line off the picture.
        regions[:] = [
            r for r in regions if (abs(r.polygon.mean(axis=0) / size - 0.5) < 0.498).all()
        ]
    return scene


def _add_signs(rng: Generator, scene: Scene, plain: bool) -> None:
    size = np.array(scene.pixels.shape[1::-1])
    frame, taken = shapely.box(0, 0, *size), list[shapely.Polygon]()
    tries = 0 if not plain and rng.random() < 0.04 else 6 + int(size.prod() / 25_000)
    for heights in sorted(rng.random(tries), reverse=True):
        script = LATIN if plain else pick_script(rng)
        sheet = layouts.sign(rng, [BUILT_IN] if plain else system_fonts(script), script)
        font_size = 18 + 14 * heights if plain else 13 * 8 ** (heights**1.5)
        extent = np.multiply(sheet.ink.shape[::-1], font_size / layouts.SIGN_FONT_SIZE)
        for _ in range(6):
            quad = _pose(rng, rng.random(2) * size, extent, plain)
            outline = shapely.Polygon(quad)
            if frame.contains(outline) and not shapely.intersects(outline, taken).any():
                taken.append(outline)
                x, y = quad.mean(axis=0).astype(int)
                ground = cv2.mean(scene.pixels[max(y - 20, 0) : y + 20, max(x - 40, 0) : x + 40])[
                    :3
                ]
                layers = [(sheet.ink, contrasting(rng, ground, 100))]
                _paste(scene, sheet, quad, layers if plain else _paint(rng, sheet, ground))
                break


def _pose(rng: Generator, centre: Array, extent: Array, plain: bool) -> Array:
    if plain:
        return boxes_to_quads(np.array([[*centre, *extent, rng.uniform(-10, 10)]]))[0]
    degrees = pick(
        rng, (0, rng.normal(0, 3), rng.normal(0, 8), rng.normal(0, 15), rng.uniform(-180, 180))
    )
    width, height = extent * (rng.uniform(0.65, 1.2), 1)
    quad = boxes_to_quads(np.array([[*centre, width, height, degrees]]))[0]
    # Seen from the side, one end is taller and the uprights lean.
    taper, lean = rng.uniform(-0.12, 0.12), rng.normal(0, 0.06) * min(height / width, 1)
    quad += np.outer((-taper, taper, -taper, taper), quad[0] - quad[3]) / 2
    return np.asarray(quad + np.outer((lean, lean, -lean, -lean), quad[1] - quad[0]))


def _paint(rng: Generator, sheet: Sheet, ground: Colour) -> list[tuple[Pixels, Colour]]:
    """Masks and their colours, from back to front: board, frame, outline or shadow, and ink."""
    layers = []
    if rng.random() < 0.65:
        ground = colour(rng)
        layers.append((np.full_like(sheet.ink, rng.integers(215, 256)), ground))
        if rng.random() < 0.4:
            frame = np.full_like(sheet.ink, 255)
            frame[4:-4, 4:-4] = 0
            layers.append((frame, colour(rng)))
    ink = contrasting(rng, ground, 45 if layers else 85)
    if rng.random() < 0.25:
        edge = cv2.dilate(sheet.ink, np.ones((5, 5), np.uint8), anchor=pick(rng, ((2, 2), (4, 4))))
        layers.append((edge, contrasting(rng, ink, 80)))
    return [*layers, (sheet.ink, ink)]


def _paste(scene: Scene, sheet: Sheet, quad: Array, layers: list[tuple[Pixels, Colour]]) -> None:
    def onto_quad(width: int, height: int) -> Array:
        corners = bounds_to_quads(np.array([[0, 0, width, height]], np.float32))[0]
        return np.asarray(cv2.getPerspectiveTransform(corners, quad.astype(np.float32)), np.float64)

    left, top, right, bottom = np.maximum(bounds(quad[None])[0] + (0, 0, 1, 1), 0).astype(int)
    patch = scene.pixels[top:bottom, left:right]
    drawn_size = tuple(max(1, round(float(np.linalg.norm(quad[i] - quad[0])))) for i in (1, 3))
    # OpenCV counts from pixel centres, and labels from pixel corners.
    warp = _shift(-left - 0.5, -top - 0.5) @ onto_quad(*drawn_size) @ _shift(0.5, 0.5)
    for mask, paint in layers:
        sized = resize(mask, (drawn_size[0], drawn_size[1]))
        alpha = cv2.warpPerspective(sized, warp, patch.shape[1::-1]).astype(np.float32) / 255
        patch[:] = cv2.blendLinear(patch, np.full_like(patch, paint), 1 - alpha, alpha)

    matrix = onto_quad(*sheet.ink.shape[::-1])
    for source, target in ((sheet.words, scene.words), (sheet.lines, scene.lines)):
        target += [
            replace(region, polygon=cv2.perspectiveTransform(region.polygon[None], matrix)[0])
            for region in source
        ]


def _shift(x: float, y: float) -> Array:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1.0]])


def _photograph(rng: Generator, pixels: Pixels) -> Pixels:
    """Uneven light, blur, noise and JPEG damage. A quarter stay as clean as a screenshot."""
    if rng.random() < 0.25:
        return pixels
    light = rng.uniform(pick(rng, (0.45, 0.8, 0.95)), 1.05, (4, 4)) * pick(rng, (1, 1, 1, 0.6))
    lit: Any = pixels * cv2.resize(light.astype(np.float32), pixels.shape[1::-1])[..., None]
    if rng.random() < 0.12:  # The camera moved.
        streak = cv2.line(
            np.zeros((5, 5), np.float32), (2, 2), rng.integers(0, 5, 2).tolist(), (1,)
        )
        lit = cv2.filter2D(lit, -1, streak / streak.sum())
    lit = cv2.GaussianBlur(lit, (0, 0), rng.uniform(0.3, 1.0), sigmaY=rng.uniform(0.3, 0.8))
    lit += rng.standard_normal((*pixels.shape[:2], 1), np.float32) * rng.uniform(0, 5)
    quality = cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 95))
    _, data = cv2.imencode(".jpg", np.clip(lit, 0, 255).astype(np.uint8), quality)
    return np.asarray(cv2.imdecode(data, cv2.IMREAD_COLOR), np.uint8)
