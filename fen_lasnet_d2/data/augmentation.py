"""Training crops: one affine warp of the image, and the same change to its labels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from ..errors import InputError
from ..geometry.boxes import Array, to_box_frame
from ..images import Pixels, resize
from ..inference.tiling import PADDING
from ..synthetic.chance import log_uniform, pick, pick_weighted
from .photometric import recolour, spoil_photo, wear_print
from .ribbons import DONT_CARE, Ribbons, cut

SCALE_SAMPLINGS = ("choice", "range", "height")

_Shares = dict[tuple[float, float], float]
# Under "height" sampling: the shares and ranges, in pixels, of the chosen word's height.
_HEIGHTS: _Shares = {
    (2.4, 5): 0.05, (5, 9): 0.06, (9, 14): 0.18, (14, 32): 0.43, (32, 64): 0.18, (64, 170): 0.1,
}  # fmt: skip
# A page's time goes by the square of the height that its print must be enlarged to.
_PRINT_HEIGHTS: _Shares = {
    (2.4, 5): 0.05, (5, 8): 0.05, (8, 13): 0.3, (13, 28): 0.37, (28, 64): 0.15, (64, 170): 0.08,
}  # fmt: skip
_NARROWEST_WINDOW = 64
# A close window is larger than its word by these many pixels, and these many of its heights.
_CLOSE_PIXELS, _CLOSE_HEIGHTS = (56, 120), (0.3, 2.5)
# A word is shrunk to fit a close window, but not below this height.
_LEAST_FITTED_HEIGHT = 12


class Example(NamedTuple):
    """A picture, with its labels at each level."""

    pixels: Pixels
    levels: Sequence[Ribbons]
    printed: bool = False  # It is a page, and may be worn or stretched.

    def turned(self, quarters: int) -> "Example":
        """Counter-clockwise."""
        pixels, levels = self.pixels, self.levels
        for _ in range(quarters):
            matrix = np.array([[0.0, 1, 0], [-1, 0, pixels.shape[1]]])
            pixels, levels = np.rot90(pixels), [level.mapped(matrix) for level in levels]
        return Example(pixels, levels, self.printed)


@dataclass(frozen=True)
class TextCrop:
    """How square crops are drawn. There are no flips: mirrored text is not text.

    Attributes:
        scales: the factors to choose from. With `scale_sampling` "range" they are its two ends.
            With "height" they are limits, and the scale gives a word a random height.
        text_share: the share of crops that are placed on a word.
        tallest_text: a crop on a word taller than this is shrunk further; 0 for never.
        turn: the largest turn in degrees, except for `any_turn_share` of the crops.
        slant: the most that a photo's level lines rise for each pixel, while uprights stay upright.
        colour_share: the share of crops whose colours, contrast and sharpness change.
        pictures: the most in one crop. Others fill the room that a small one leaves.
        close_share: the share of crops that show little more of each photo than one word. A street
            is mostly background, so these teach several times as many words for their pixels.
        spoil_photos: photos whose colours change may also be badly lit, or smeared by motion.
    """

    size: int = 640
    scales: Sequence[float] = (0.5, 1.0, 2.0, 3.0)
    scale_sampling: str = "choice"
    text_share: float = 0.75
    tallest_text: float = 0.0
    turn: float = 0.0
    any_turn_share: float = 0.0
    slant: float = 0.0
    colour_share: float = 0.0
    pictures: int = 1
    close_share: float = 0.0
    spoil_photos: bool = False

    def __post_init__(self) -> None:
        if self.scale_sampling not in SCALE_SAMPLINGS:
            raise InputError(f"scale sampling is in {SCALE_SAMPLINGS}, not {self.scale_sampling!r}")

    def __call__(self, rng: Generator, examples: Iterable[Example]) -> Example:
        """It takes only as many of `examples` as it has room for."""
        pixels = np.full((self.size, self.size, 3), PADDING, np.uint8)
        free, parts, windows = [(np.zeros(2, int), np.full(2, self.size))], [], []
        close = self.close_share > 0 and rng.random() < self.close_share
        for _, example in zip(range(self.pictures), examples, strict=False):
            corner, room = free.pop()
            view, matrix = self._window(rng, example, room, close and not example.printed)
            used = np.array(view.shape[1::-1])
            pixels[corner[1] :, corner[0] :][: used[1], : used[0]] = view
            matrix[:, 2] += corner
            parts.append([level.mapped(matrix) for level in example.levels])
            windows.append([*corner, *(corner + used)])

            width, height = used + rng.integers(*((0, 10) if close else (4, 24)))
            below = corner + np.array([0, height]), room - (0, height)
            beside = corner + np.array([width, 0]), np.array([room[0] - width, used[1]])
            free += [each for each in (below, beside) if each[1].min() >= _NARROWEST_WINDOW]
            if not free:
                break
        # One cut for all windows: its time goes on calls, not on arithmetic.
        levels = [
            cut(Ribbons.join(level), np.repeat(windows, [len(each.quads) for each in level], 0))
            for level in zip(*parts, strict=True)
        ]
        return Example(pixels, levels)

    def _window(
        self, rng: Generator, example: Example, room: Array, close: bool
    ) -> tuple[Pixels, Array]:
        """A view of the picture that fits the room, and the (2, 3) matrix that gave it."""
        extent = np.array(example.pixels.shape[1::-1])
        cared = (level.take(level.classes != DONT_CARE) for level in example.levels)
        text = next((level for level in cared if len(level.quads)), None)
        heights = _PRINT_HEIGHTS if example.printed else _HEIGHTS
        scale, centre, height, word = self._aim(rng, text, extent, int(room.min()), heights)
        linear = self._pose(rng, example.printed) * scale
        if close:
            linear, centre, room = _close_in(rng, word, linear, centre, room)
            height *= np.sqrt(np.linalg.det(linear)) / scale

        spread = np.abs(linear) @ extent
        size = np.minimum(room, np.ceil(spread)).astype(int) if self.pictures > 1 else room
        # Stay on the image as far as it reaches, but for a sliver that shows what its edge is like.
        slack = np.maximum(spread / 2 - 0.47 * size, 0) * (spread > size)
        offset = np.clip(linear @ (centre - extent / 2), -slack, slack)
        matrix = np.column_stack([linear, size / 2 - offset - linear @ extent / 2])

        pixels = _warp(example.pixels, matrix, size.tolist())
        if rng.random() < self.colour_share:
            if example.printed:
                pixels = wear_print(rng, pixels, height)
            elif self.spoil_photos:
                pixels = spoil_photo(rng, pixels, height)
            pixels = recolour(rng, pixels, height)
        return pixels, matrix

    def _aim(
        self, rng: Generator, text: Ribbons | None, extent: Array, side: int, heights: _Shares
    ) -> tuple[float, Array, float, Ribbons | None]:
        """A scale, a centre in the picture, the height that a word then has, and any word there."""
        centre = rng.random(2) * extent
        if self.scale_sampling == "choice":
            scale = pick(rng, self.scales)
        else:
            scale = log_uniform(
                rng, *(self.scales if self.scale_sampling == "range" else (0.4, 1.6))
            )
        if text is None:
            return scale, centre, np.inf, None
        word = text.take(rng.integers(len(text.quads), size=1))
        length, height = np.maximum(np.concatenate(word.sides()), 1)
        if self.scale_sampling == "height":
            span = pick_weighted(rng, heights)
            scale = np.clip(log_uniform(rng, *span) / height, min(self.scales), max(self.scales))
        if rng.random() >= self.text_share:
            return scale, centre, height * scale, None
        if 0 < self.tallest_text < height * scale:
            scale = self.tallest_text / height * 4 ** -rng.random()
        room = np.maximum(side / scale - np.array([length, height]), 0.2 * side / scale)
        centre = word.quads[0].mean(axis=0) + rng.uniform(-0.45, 0.45, 2) * room
        return scale, centre, height * scale, text.take(text.owners == word.owners[0])

    def _pose(self, rng: Generator, printed: bool) -> Array:
        """A (2, 2) stretch, slant and turn."""
        degrees = rng.uniform(-1, 1) * self.turn * (rng.random() < 0.7)
        stretch = 1.0 if self.scale_sampling == "choice" else log_uniform(rng, 0.82, 1.22)
        if printed:  # Most pages lie straight, and receipts are often condensed.
            degrees *= pick(rng, (0, 0.15, 1))
            stretch = log_uniform(rng, 0.6, 1.4) if rng.random() < 0.4 else 1
        if rng.random() < self.any_turn_share:
            degrees = rng.uniform(-180, 180)
        slant = 0.0
        if self.slant and not printed and rng.random() < 0.4:  # As a sign looks from the side.
            slant = rng.uniform(-1, 1) * self.slant
        axes = np.array([stretch, 0.0]), np.array([slant, 1.0])
        return np.array(to_box_frame(*axes, np.radians(degrees)))


def _close_in(
    rng: Generator, word: Ribbons | None, linear: Array, centre: Array, room: Array
) -> tuple[Array, Array, Array]:
    """The warp, centre and size of a window around the word, or around `centre` if none."""
    wanted = rng.uniform(*_CLOSE_PIXELS, 2) * (1.5 if word is None else 1)
    if word is not None:
        corners = word.quads.reshape(-1, 2) @ linear.T
        span, middle = np.ptp(corners, axis=0) + 1, (corners.min(axis=0) + corners.max(axis=0)) / 2
        height = word.sides()[1].mean() * np.sqrt(np.linalg.det(linear))
        fit = min(max(0.9 * (room / span).min(), _LEAST_FITTED_HEIGHT / max(height, 1)), 1)
        wanted += fit * (span + height * rng.uniform(*_CLOSE_HEIGHTS, 2))
        # Anywhere in the window, or its place would give it away.
        play = np.abs(np.minimum(wanted, room) - fit * span) * rng.uniform(-0.5, 0.5, 2)
        centre, linear = np.linalg.solve(linear, middle + play / fit), linear * fit
    # It takes what would be too narrow for another.
    return linear, centre, np.where(wanted + 1.3 * _NARROWEST_WINDOW > room, room, wanted // 1)


def _warp(pixels: Pixels, matrix: Array, size: Sequence[int]) -> Pixels:
    linear, shift = matrix[:, :2], matrix[:, 2]
    if (scale := np.sqrt(np.linalg.det(linear))) < 0.5:  # A bilinear warp alone would alias.
        seen = (np.array([[0, 0], [0, 1], [1, 0], [1, 1]]) * size - shift) @ np.linalg.inv(linear).T
        last = np.array(pixels.shape[1::-1]) - 1
        low, high = (np.clip(each, 0, last).astype(int) for each in (seen.min(0), seen.max(0) + 2))
        pixels, shift = pixels[low[1] : high[1] + 1, low[0] : high[0] + 1], shift + linear @ low
        extent = np.array(pixels.shape[1::-1])
        reduced = np.maximum(extent // 2 ** int(-np.log2(scale)), 1)
        pixels, linear = resize(pixels, tuple(reduced.tolist())), linear * (extent / reduced)
    # OpenCV counts from pixel centres, and labels from pixel corners.
    centred = np.column_stack([linear, shift + linear @ (0.5, 0.5) - 0.5])
    return np.asarray(cv2.warpAffine(pixels, centred, size, borderValue=[PADDING] * 3), np.uint8)
