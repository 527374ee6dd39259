"""Laying rectangles out on a sheet of one of a few shapes.

The runtime compiles kernels for each new shape, which takes as long as a pass over a megapixel. So
sheets come in standard shapes, and what goes on them is shrunk a little to fit.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from ..geometry.boxes import Array, Indices
from .tiling import SIZE_MULTIPLE

_GAP = 8
_AREAS = 1e6 * np.array([0.035, 0.125, 0.255, 0.45, 0.75, 1.15, 1.7, 2.45])
# Width over height: of video, a photo, a page and a receipt.
_ASPECTS = np.array([16 / 9, 4 / 3, 3 / 4, 2 / 5])
# In pixels: what it is worth to keep to the picture's own aspect, and to a standard shape at all.
_OTHER_ASPECT, _OTHER_SHAPE = 200_000, 700_000
_ODD_STEP = 128
# From the best sizes to the least. A page lies near the end, where a small step fills its sheet.
_TRIES = (1, 0.8, 0.6, 0.4, 0.2, 0.12, 0.07, 0.03, 0)


class Layout(NamedTuple):
    size: tuple[int, int]  # of the sheet
    slots: Indices  # (N, 4): left, top, right and bottom


def lay_out(best: Array, least: Array, aspect: float) -> Layout:
    """The cheapest sheet that holds the rectangles, with those as large as it then allows.

    Args:
        best, least: (N, 2): the width and height that each would like, and that it will take.
        aspect: of the picture. Like pictures then get like sheets.
    """
    tries = [np.maximum(np.rint(least + share * (best - least)), 1).astype(int) for share in _TRIES]
    odd = _on_any_shape(tries[-2])
    for cost, size in _standard_shapes(int(np.abs(np.log(_ASPECTS / aspect)).argmin())):
        if cost > odd.size[0] * odd.size[1] + _OTHER_SHAPE:
            break
        if _on_shape(tries[-1], size):
            return next(filter(None, (_on_shape(sizes, size) for sizes in tries)))
    return odd


@cache
def _standard_shapes(own_aspect: int) -> list[tuple[float, tuple[int, int]]]:
    """Each with its cost, the cheapest first."""
    shapes = []
    for number, aspect in enumerate(_ASPECTS):
        sides = np.sqrt(np.outer(_AREAS, (aspect, 1 / aspect)))
        for width, height in (np.rint(sides / SIZE_MULTIPLE).astype(int) * SIZE_MULTIPLE).tolist():
            shapes.append(
                (width * height + _OTHER_ASPECT * (number != own_aspect), (width, height))
            )
    return sorted(shapes)


def _on_shape(sizes: Indices, shape: tuple[int, int]) -> Layout | None:
    if (sizes > shape).any() or sizes.prod(axis=1).sum() > shape[0] * shape[1]:
        return None
    slots = _pack(sizes, shape[0])
    return Layout(shape, slots) if slots[:, 3].max() <= shape[1] else None


def _on_any_shape(sizes: Indices) -> Layout:
    width = max(sizes[:, 0].max(), np.sqrt(sizes.prod(axis=1).sum()))
    slots = _pack(sizes, int(np.ceil(width / _ODD_STEP)) * _ODD_STEP)
    width, height = (-(slots[:, 2:].max(axis=0) // -_ODD_STEP) * _ODD_STEP).tolist()
    return Layout((width, height), slots)


def _pack(sizes: Indices, width: int) -> Indices:
    """The tallest first, each in the smallest free rectangle that holds it."""
    spaced = (sizes + _GAP).tolist()
    places, free = np.zeros_like(sizes), [(sum(h for _, h in spaced), width + _GAP, 0, 0)]
    for n in sorted(range(len(spaced)), key=lambda n: -spaced[n][1]):
        across, down = spaced[n]
        room = min(each for each in free if each[0] >= down and each[1] >= across)
        free.remove(room)
        tall, wide, x, y = room
        places[n] = x, y
        free += [(down, wide - across, x + across, y), (tall - down, wide, x, y + down)]
    return np.hstack([places, places + sizes])
