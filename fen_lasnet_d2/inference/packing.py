"""Regions of a picture, each at its own scale, side by side on one sheet for the network."""

import math
from typing import NamedTuple

import numpy as np

from ..geometry.boxes import Array, Indices
from ..images import Picture, Pixels, resize
from .regions import Regions, are_within
from .tiling import PADDING

_GAP = 8
# The runtime compiles kernels for each new shape, which takes as long as a small sheet's pass.
# So sheets come in few shapes: multiples of these, across and down.
_WIDTH_STEP, _HEIGHT_STEP = 160, 64


class Sheet(NamedTuple):
    pixels: Pixels
    slots: Array  # (N, 4): left, top, right and bottom on the sheet
    sources: Array  # (N, 4): the same in the picture

    @classmethod
    def of_whole(cls, picture: Picture, scale: float) -> "Sheet":
        size = picture.scaled_size(scale)
        slots, sources = (np.array([[0.0, 0, *each]]) for each in (size, picture.size))
        return cls(picture.resized(size), slots, sources)

    @classmethod
    def of_regions(cls, picture: Picture, regions: Regions) -> "Sheet":
        # A JPEG decodes faster at a half or a quarter of its size.
        size = picture.scaled_size(min(2 ** math.ceil(math.log2(regions.scales.max())), 1))
        whole, factors = picture.resized(size), np.tile(np.divide(size, picture.size), 2)
        low, high = np.hsplit(regions.bounds * factors, 2)
        cuts = np.hstack([np.floor(low), np.minimum(np.ceil(high), size)]).astype(int)
        sources = cuts / factors
        sizes = np.ceil((sources[:, 2:] - sources[:, :2]) * regions.scales[:, None]).astype(int)
        places = pack(sizes)
        pixels = np.full((*_sheet_size(places + sizes)[::-1], 3), PADDING, np.uint8)
        for (left, top, right, bottom), (x, y), (width, height) in zip(
            cuts.tolist(), places.tolist(), sizes.tolist(), strict=True
        ):
            part = resize(whole[top:bottom, left:right], (width, height))
            pixels[y : y + height, x : x + width] = part
        return cls(pixels, np.hstack([places, places + sizes]).astype(float), sources)

    @property
    def size(self) -> tuple[int, int]:
        return self.pixels.shape[1], self.pixels.shape[0]

    @property
    def scales(self) -> Array:
        """(N, 2): each slot's, across and down."""
        return (self.slots[:, 2:] - self.slots[:, :2]) / (self.sources[:, 2:] - self.sources[:, :2])

    def slots_of(self, points: Array) -> Indices:
        """The slot that each of (N, 2) points is in, or -1."""
        within = are_within(points, self.slots)
        return np.where(within.any(axis=1), within.argmax(axis=1), -1)


def pack(sizes: Indices) -> Indices:
    """The top-left corner for each of (N, 2) widths and heights, on a sheet of small area."""
    spaced = sizes + _GAP
    narrowest = max(math.ceil(sizes[:, 0].max() / _WIDTH_STEP), 2)
    widths = (_WIDTH_STEP * count + _GAP for count in (narrowest, narrowest + 2))
    options = (_pack_within(spaced.tolist(), width) for width in widths)
    return min(options, key=lambda places: _sheet_size(places + sizes).prod())


def _sheet_size(far_corners: Indices) -> Indices:
    steps = np.array([_WIDTH_STEP, _HEIGHT_STEP])
    return -(far_corners.max(axis=0) // -steps) * steps


def _pack_within(sizes: list[list[int]], width: int) -> Indices:
    """The tallest first, each in the smallest free rectangle that holds it."""
    places, free = np.zeros((len(sizes), 2), int), [(sum(h for _, h in sizes), width, 0, 0)]
    for n in sorted(range(len(sizes)), key=lambda n: -sizes[n][1]):
        across, down = sizes[n]
        room = min(each for each in free if each[0] >= down and each[1] >= across)
        free.remove(room)
        tall, wide, x, y = room
        places[n] = x, y
        free += [(down, wide - across, x + across, y), (tall - down, wide, x, y + down)]
    return places
