"""A labelled picture, and putting a sheet into it in perspective."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import cv2
import numpy as np
import shapely

from ..formats.annotations import Region
from ..geometry.boxes import Array, bounds, bounds_to_quads
from ..images import Pixels, resize
from .backgrounds import Colour
from .sheets import Sheet

Layer = tuple[Pixels, Colour]


@dataclass
class Scene:
    """A picture, labelled both by word and by line."""

    pixels: Pixels
    words: list[Region] = field(default_factory=list)
    lines: list[Region] = field(default_factory=list)


class Room:
    """The part of a picture that no sign has taken yet."""

    def __init__(self, size: tuple[int, int]) -> None:
        self._frame = shapely.box(0, 0, *size)
        self._taken: list[shapely.Polygon] = []

    def claim(self, quad: Array) -> bool:
        outline = shapely.Polygon(quad)
        free = self._frame.contains(outline) and not shapely.intersects(outline, self._taken).any()
        if free:
            self._taken.append(outline)
        return bool(free)


def paste(scene: Scene, sheet: Sheet, quad: Array, layers: Sequence[Layer]) -> None:
    """Paint masks of the sheet's size onto `quad`, from back to front, and add its labels."""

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
        alpha = cv2.warpPerspective(sized, warp, patch.shape[1::-1])
        patch[:] = blend(patch, flat(patch.shape[1::-1], paint), alpha)

    matrix = onto_quad(sheet.width, sheet.height)
    for source, target in ((sheet.words, scene.words), (sheet.lines, scene.lines)):
        target += [
            replace(region, polygon=cv2.perspectiveTransform(region.polygon[None], matrix)[0])
            for region in source
        ]


def flat(size: Sequence[int], paint: Colour) -> Pixels:
    """A picture of one colour. Filling by rows is many times quicker than by pixels."""
    row = np.full((1, size[0], 3), paint, np.uint8)
    return np.repeat(row, size[1], axis=0)


def blend(ground: Pixels, paint: Pixels, mask: cv2.typing.MatLike) -> Pixels:
    alpha = mask.astype(np.float32) / 255
    return np.asarray(cv2.blendLinear(ground, paint, 1 - alpha, alpha), np.uint8)


def _shift(x: float, y: float) -> Array:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1.0]])
