"""What a camera or a scanner does to a picture."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from ..images import Pixels
from .chance import pick

_GRAIN_TILE = 251


def grain(rng: Generator, shape: Sequence[int]) -> NDArray[np.float32]:
    """Normal noise. Drawing it for every pixel would take a tenth of a scene's time."""
    height, width = shape[:2]
    tile = rng.standard_normal((min(height, _GRAIN_TILE), min(width, _GRAIN_TILE)), np.float32)
    return np.tile(tile, (height // _GRAIN_TILE + 1, width // _GRAIN_TILE + 1))[:height, :width]


def photograph(rng: Generator, pixels: Pixels, gently: bool = False) -> Pixels:
    """Uneven light, blur, noise and JPEG damage. `gently` spares small or faint text."""
    dimmest = 0.9 if gently else pick(rng, (0.45, 0.8, 0.95, 0.95))
    knots = [min(1 + side // 150, 4) for side in pixels.shape[:2]]
    light = rng.uniform(dimmest, 1.05, knots) * (1 if gently else pick(rng, (1, 1, 1, 1, 1, 0.65)))
    light_map = cv2.resize((light * 200).astype(np.uint8), pixels.shape[1::-1])
    lit: Any = cv2.multiply(pixels, cv2.merge([light_map] * 3), scale=1 / 200)
    if not gently and rng.random() < 0.12:  # The camera moved.
        streak = np.zeros((5, 5), np.float32)
        end = rng.integers(1, 4, 2)
        cv2.line(streak, (4 - end).tolist(), end.tolist(), (1,))
        lit = cv2.filter2D(lit, -1, streak / streak.sum())
    blur = rng.uniform(0.3, 0.6 if gently else 1.0)
    lit = cv2.GaussianBlur(lit, (5, 5), blur, sigmaY=blur * rng.uniform(0.7, 1))
    noise = cv2.convertScaleAbs(
        grain(rng, pixels.shape), None, rng.uniform(0, 2 if gently else 6), 128
    )
    lit = cv2.addWeighted(lit, 1, cv2.merge([noise] * 3), 1, -128)
    if gently or rng.random() < 0.3:
        return np.asarray(lit, np.uint8)
    quality = cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 96))
    return np.asarray(
        cv2.imdecode(cv2.imencode(".jpg", lit, quality)[1], cv2.IMREAD_COLOR), np.uint8
    )
