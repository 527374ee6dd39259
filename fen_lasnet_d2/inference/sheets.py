"""Regions of a picture, each at its own scale, side by side on one sheet for the network."""

from typing import NamedTuple

import numpy as np

from ..geometry.boxes import Array, Indices
from ..images import Picture, Pixels, resize
from .packing import lay_out
from .regions import Regions, are_within
from .tiling import PADDING


class Sheet(NamedTuple):
    pixels: Pixels
    slots: Array  # (N, 4): left, top, right and bottom on the sheet
    sources: Array  # (N, 4): the same in the picture

    @classmethod
    def of_whole(cls, picture: Picture, scale: float) -> "Sheet":
        """At exactly this scale, in whatever shape that gives."""
        size = picture.scaled_size(scale)
        slots, sources = (np.array([[0.0, 0, *each]]) for each in (size, picture.size))
        return cls(picture.resized(size), slots, sources)

    @classmethod
    def of_regions(cls, picture: Picture, regions: Regions) -> "Sheet":
        sides = regions.bounds[:, 2:] - regions.bounds[:, :2]
        best, least = (sides * each[:, None] for each in (regions.scales, regions.least_scales))
        size, slots = lay_out(best, least, picture.size[0] / picture.size[1])
        whole = picture.at_least(((slots[:, 2:] - slots[:, :2]) / sides).max())
        factors = np.tile(np.divide(whole.shape[1::-1], picture.size), 2)
        low, high = np.hsplit(regions.bounds * factors, 2)
        cuts = np.hstack([np.floor(low), np.minimum(np.ceil(high), whole.shape[1::-1])]).astype(int)
        pixels = np.full((size[1], size[0], 3), PADDING, np.uint8)
        for (left, top, right, bottom), (x, y, far_x, far_y) in zip(
            cuts.tolist(), slots.tolist(), strict=True
        ):
            pixels[y:far_y, x:far_x] = resize(whole[top:bottom, left:right], (far_x - x, far_y - y))
        return cls(pixels, slots.astype(float), cuts / factors)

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
