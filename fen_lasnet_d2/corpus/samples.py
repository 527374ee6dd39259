"""One labelled picture of the corpus, and how it is stored."""

import io
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from ..formats.annotations import Region
from ..geometry.boxes import Array, bounds_to_quads
from ..images import Pixels

MAX_PIXELS = 2_500_000
_QUALITY = 90


@dataclass
class Sample:
    """
    Attributes:
        pixels: (height, width, 3) RGB, or (height, width) grey.
        original: a file that already holds these pixels, and so need not be copied.
    """

    pixels: Pixels
    words: list[Region]
    lines: list[Region]
    original: Path | None = None

    @property
    def size(self) -> tuple[int, int]:
        return self.pixels.shape[1], self.pixels.shape[0]


def to_regions(boxes: Array | Iterable[Array], ignore: bool = False) -> list[Region]:
    """Regions for upright boxes: left, top, right, bottom."""
    quads = bounds_to_quads(np.array(list(boxes), np.float64).reshape(-1, 4))
    return [Region(quad, ignore=ignore) for quad in quads]


def to_grey(pixels: Pixels) -> Pixels:
    return pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)


def to_jpeg(pixels: Pixels) -> bytes:
    """In one channel if there is no colour, which decodes faster."""
    if pixels.ndim == 3:
        red, green, blue = cv2.split(np.ascontiguousarray(pixels[::3, ::3]))
        if max(cv2.absdiff(red, green).max(), cv2.absdiff(blue, green).max()) < 16:
            pixels = to_grey(pixels)
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=_QUALITY)
    return file.getvalue()
