"""Changes to a training crop's pixels that leave its labels as they are."""

from typing import Any

import cv2
import numpy as np
from numpy.random import Generator

from ..geometry.boxes import Array, to_box_frame
from ..images import Pixels
from ..synthetic.chance import log_uniform

_LUMA = np.array([0.3, 0.59, 0.11])
# Blurring or thresholding would erase text that is no taller than this.
_FRAGILE_TEXT = 13
# A smear stops growing with the text here, to spare the smaller text beside it.
_TALLEST_SMEARED = 36


def recolour(rng: Generator, crop: Pixels, text_height: float) -> Pixels:
    """Other colours, contrast, sharpness and noise, as another camera would give."""
    saturation = rng.uniform(0.4, 1.4) * (rng.random() > 0.08)
    mixing = saturation * np.eye(3) + (1 - saturation) * _LUMA
    if rng.random() < 0.3:
        mixing = mixing[rng.permutation(3)]
    gain = np.exp(rng.uniform(-0.5, 0.35)) * rng.uniform(0.92, 1.08, 3)
    gain *= -1 if rng.random() < 0.06 else 1
    offset = 128 - 128 * gain + rng.uniform(-30, 30) + 60 * (abs(gain) - 1) * rng.random()
    changed: Any = cv2.transform(crop, np.column_stack([mixing * gain[:, None], offset]))
    size, legible = crop.shape[1::-1], text_height > _FRAGILE_TEXT
    if legible and rng.random() < 0.12:
        changed = cv2.GaussianBlur(
            changed, (5, 5), rng.uniform(0.4, 1.3), sigmaY=rng.uniform(0.4, 1)
        )
    elif legible and rng.random() < 0.1:  # Enlarged from few pixels.
        fewer = np.ceil(np.multiply(size, rng.uniform(0.55, 0.85))).astype(int)
        changed = cv2.resize(cv2.resize(changed, fewer.tolist()), size)
    if rng.random() < 0.12:
        changed = cv2.add(changed, _grain(rng, crop.shape, rng.uniform(2, 10)), dtype=cv2.CV_8U)
    if rng.random() < 0.1:
        _, data = cv2.imencode(
            ".jpg", changed, (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(30, 80)))
        )
        changed = cv2.imdecode(data, cv2.IMREAD_COLOR)
    return np.asarray(changed, np.uint8)


def wear_print(rng: Generator, crop: Pixels, text_height: float) -> Pixels:
    """What copiers, faxes, cheap printers and a desk lamp do to a page."""
    worn: Pixels = crop
    size = crop.shape[1::-1]
    if text_height > _FRAGILE_TEXT and rng.random() < 0.45:
        # Strokes thicken or break up, by where the threshold falls.
        grey = cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY)
        grey = cv2.GaussianBlur(grey, (0, 0), text_height * rng.uniform(0.015, 0.04))
        darkest, lightest = cv2.minMaxLoc(grey)[:2]
        span = max(lightest - darkest, 40)
        grain = _grain(rng, grey.shape, span * rng.uniform(0.01, 0.09))
        level, gain = lightest - span * rng.uniform(0.2, 0.45), rng.uniform(2, 12)
        grey = cv2.addWeighted(grey, gain, grain, gain, 128 - gain * level, dtype=cv2.CV_8U)
        worn = cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)
    if rng.random() < 0.25:  # The ink fades unevenly.
        worn = 255 - cv2.multiply(~worn, _shading(rng, size, rng.uniform(0.2, 0.6)), scale=1 / 255)
    if rng.random() < 0.45:
        worn = cv2.multiply(worn, _shading(rng, size, rng.uniform(0.4, 0.9)), scale=1 / 255)
    return worn


def spoil_photo(rng: Generator, crop: Pixels, text_height: float) -> Pixels:
    """What shadow, glare, a wrong exposure and a shaking hand do to a photo."""
    spoilt: Any = crop
    size = crop.shape[1::-1]
    if rng.random() < 0.15:
        spoilt = cv2.multiply(spoilt, _shading(rng, size, rng.uniform(0.15, 0.6)), scale=1 / 255)
    if rng.random() < 0.15:
        glare = _shading(rng, size, rng.uniform(0.3, 0.7))
        spoilt = 255 - cv2.multiply(~spoilt, glare, scale=1 / 255)
    if rng.random() < 0.25:
        curve = np.linspace(0, 1, 256) ** log_uniform(rng, 0.6, 1.8) * log_uniform(rng, 0.4, 1.15)
        spoilt = cv2.LUT(spoilt, (255 * curve.clip(max=1)).astype(np.uint8))
    if text_height > _FRAGILE_TEXT and rng.random() < 0.22:
        length = min(text_height, _TALLEST_SMEARED) * rng.uniform(0.12, 0.28)
        spoilt = cv2.filter2D(spoilt, -1, _streak(length, rng.uniform(0, np.pi)))
    return np.asarray(spoilt, np.uint8)


def _streak(length: float, radians: float) -> Array:
    """A filter that averages along a line. It is centred, so the labels stay in place."""
    reach = int(np.ceil(length / 2))
    y, x = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    along, across = to_box_frame(x, y, np.array(radians))
    weights = (length / 2 + 0.5 - abs(along)).clip(0, 1) * (1 - abs(across)).clip(0, 1)
    return np.asarray(weights / weights.sum(), np.float32)


def _shading(rng: Generator, size: tuple[int, ...], darkest: float) -> Pixels:
    """Smooth, slightly tinted gains, with 255 for 1."""
    gains = rng.uniform(darkest, 1, (*rng.integers(2, 7, 2), 1)) * rng.uniform(0.88, 1, 3)
    return cv2.resize((255 * gains).astype(np.uint8), size)


def _grain(rng: Generator, shape: tuple[int, ...], spread: float) -> Pixels:
    tile = rng.normal(0, spread, (97, 101, *shape[2:])).clip(-127, 127).astype(np.int8)
    repeats = shape[0] // 97 + 1, shape[1] // 101 + 1, *(1 for _ in shape[2:])
    return np.tile(tile, repeats)[: shape[0], : shape[1]]
