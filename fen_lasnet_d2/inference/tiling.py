"""Running a dense network over an image of any size, in bounded memory.

Tiles are joined before boxes are decoded, so a word that crosses a seam is never cut.
"""

import math
from collections.abc import Callable, Iterator
from itertools import product

import cv2
import numpy as np

from ..decoders.base import TILE_CONTEXT, Candidates
from ..images import Pixels

# Training crops are filled with the same grey, so the network knows it for nothing.
PADDING = 114
SIZE_MULTIPLE = 32

_LARGEST_WHOLE = 2048 * 1280
_TILE = 1280
_LEAST_CONTRAST = 6


def pad(pixels: Pixels) -> Pixels:
    """Extend right and down to a size that the network takes."""
    below, beside = (-side % SIZE_MULTIPLE for side in pixels.shape[:2])
    if not (below or beside):
        return pixels
    padded = cv2.copyMakeBorder(
        pixels, 0, below, 0, beside, cv2.BORDER_CONSTANT, value=[PADDING] * 3
    )
    return np.asarray(padded, np.uint8)


def scan(pixels: Pixels, network: Callable[[Pixels], Candidates]) -> Candidates | None:
    """The candidates of the whole image; None if it is blank."""
    parts = []
    for (seen_y, own_y), (seen_x, own_x) in tiles(pixels):
        points, values = network(pad(pixels[seen_y, seen_x]))
        points = points + np.array([seen_x.start, seen_y.start])
        own = (points >= (own_x.start, own_y.start)) & (points < (own_x.stop, own_y.stop))
        parts.append(Candidates(points, values).take(own[:, 0] & own[:, 1]))
    return Candidates.join(parts) if parts else None


def tiles(pixels: Pixels) -> Iterator[tuple[tuple[slice, slice], ...]]:
    """For each tile that is not blank, its `_spans` down and across."""
    padded_area = np.prod(np.add(pixels.shape[:2], SIZE_MULTIPLE))
    tile = max(pixels.shape) if padded_area <= _LARGEST_WHOLE else _TILE
    for down, across in product(*(_spans(side, tile) for side in pixels.shape[:2])):
        if not _is_blank(pixels[down[0], across[0]]):
            yield down, across


def _spans(length: int, tile: int) -> Iterator[tuple[slice, slice]]:
    """Along one axis: what each tile sees, and the part that it answers for."""
    step = math.ceil(length / math.ceil(length / tile) / SIZE_MULTIPLE) * SIZE_MULTIPLE
    for start in range(0, length, step):
        stop = min(start + step, length)
        yield slice(max(start - TILE_CONTEXT, 0), stop + TILE_CONTEXT), slice(start, stop)


def _is_blank(pixels: Pixels) -> bool:
    # One row shows that a photo is not, at no cost.
    parts = pixels[len(pixels) // 2][None], pixels
    return all(np.ptp(channel) < _LEAST_CONTRAST for part in parts for channel in cv2.split(part))
