"""From any mode, depth and range of values to 8-bit RGB."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from .errors import InputError

_BAND_PIXELS = 250_000
# This many values at each end, such as hot pixels, have no say in an image's range.
_STRAY_VALUES = 16
# Resampling and sharpening take floats past black and white, by up to this share of the range.
_OVERSHOOT = 0.4


def pillow_to_rgb(image: Image.Image) -> NDArray[Any]:
    if not image.mode.startswith(("I", "F")):
        mode = "RGBA" if image.has_transparency_data else "L" if image.mode in ("1", "L") else "RGB"
        image = image if image.mode == mode else image.convert(mode)
    return array_to_rgb(_to_array(image))


def _to_array(image: Image.Image) -> NDArray[Any]:
    """`np.asarray` makes two passing copies, so a large image goes over in bands."""
    rows = max(_BAND_PIXELS // max(image.width, 1), 1)
    if rows >= image.height:
        return np.asarray(image)
    first = np.asarray(image.crop((0, 0, image.width, 1)))
    array = np.empty((image.height, *first.shape[1:]), first.dtype)
    for top in range(0, image.height, rows):
        array[top : top + rows] = image.crop((0, top, image.width, min(top + rows, image.height)))
    return array


def array_to_rgb(array: NDArray[Any]) -> NDArray[Any]:
    channels = array.shape[2] if array.ndim == 3 else 1
    if array.ndim not in (2, 3) or channels > 4 or not array.size or array.dtype.kind not in "buif":
        raise InputError(
            f"expected numbers of shape (height, width, 3), not {array.dtype} of {array.shape}"
        )
    array = np.atleast_3d(array)
    has_alpha = channels in (2, 4)
    colour = np.ascontiguousarray(_to_8_bits(array[..., :-1] if has_alpha else array))
    if colour.shape[2] == 1:
        colour = cv2.cvtColor(colour, cv2.COLOR_GRAY2RGB)
    if has_alpha and array[..., -1].min() < array[..., -1].max():
        return _flatten(colour, _to_8_bits(array[..., -1]))
    return colour


def _to_8_bits(array: NDArray[Any]) -> NDArray[Any]:
    if array.dtype == np.uint8:
        return array
    values = np.nan_to_num(array.astype(np.float32), copy=False, posinf=0, neginf=0)
    black, white = _black_and_white(*_extremes(values), is_float=array.dtype.kind == "f")
    np.clip(values, black, white, out=values)
    values -= black
    values *= 255 / (white - black)
    return np.rint(values, out=values).astype(np.uint8)


def _extremes(values: NDArray[Any]) -> tuple[float, float]:
    strays = min(_STRAY_VALUES, values.size // 1000)
    ends = [strays, values.size - 1 - strays]
    low, high = np.partition(values, ends, axis=None)[ends].tolist()
    return (low, high) if low < high else (float(values.min()), float(values.max()))


def _black_and_white(low: float, high: float, is_float: bool) -> tuple[float, float]:
    """The ends of the range that the data was made for, or its own ends if it fits none."""
    slack = _OVERSHOOT if is_float else 0
    stretched = low, max(high, low + max(abs(low), 1) * 1e-6)
    for white in (1, 255):
        if high <= white * (1 + slack):
            is_dim = is_float and white == 255 and high < white / 4
            return stretched if low < -slack * white or is_dim else (0, white)
    white = 2 ** int(np.ceil(high)).bit_length() - 1
    return stretched if low < 0 or high - low < white / 4 else (0, white)


def _flatten(colour: NDArray[Any], alpha: NDArray[Any]) -> NDArray[Any]:
    """Lay the picture on white, black or grey: whichever hides least of its outline."""
    outline = cv2.compare(alpha, cv2.erode(alpha, np.ones((3, 3), np.uint8)), cv2.CMP_GT)
    grey = cv2.cvtColor(colour, cv2.COLOR_RGB2GRAY)
    counts = cv2.calcHist([grey], [0], outline, [256], [0, 256]).ravel()
    ground = min(
        (255, 0, 128), key=lambda level: counts @ np.exp(-abs(np.arange(256) - level) / 30)
    )
    flat = Image.new("RGB", colour.shape[1::-1], (ground,) * 3)
    flat.paste(Image.fromarray(colour), mask=Image.fromarray(alpha))
    return np.asarray(flat)
