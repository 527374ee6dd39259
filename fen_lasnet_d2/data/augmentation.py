"""Training crops: one affine warp of the image, and the same change to its labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import shapely
from numpy.random import Generator

from ..formats.annotations import Region
from ..formats.repair import to_shapes
from ..geometry.boxes import Array, Mask, bounds, boxes_to_quads, enclosing_boxes, to_box_frame
from ..images import Pixels, resize
from ..inference.tiling import PADDING

# A curved word that fills less of its rectangle than this is don't-care.
_LEAST_FILL = 0.6
_SMALLEST_TEXT = 5.0
_LUMA = np.array([0.3, 0.59, 0.11])


def fit_boxes(regions: Sequence[Region], scale: float = 1.0) -> tuple[Array, Mask]:
    """Each region's (N, 5) box, and whether it is don't-care."""
    polygons = [region.polygon * scale for region in regions]
    boxes = enclosing_boxes(polygons)
    curved = shapely.area(to_shapes(polygons)) <= _LEAST_FILL * boxes[:, 2] * boxes[:, 3]
    curved &= np.array([len(points) > 4 for points in polygons], bool)
    return boxes, curved | np.array([region.ignore for region in regions], bool)


@dataclass(frozen=True)
class TextCrop:
    """How square crops are drawn. There are no flips: mirrored text is not text.

    Attributes:
        scales: the factors to choose from, or with `scale_sampling` "range" their two ends.
        text_share: the share of crops that are placed on a word.
        tallest_text: a crop on a word taller than this is shrunk further; 0 for never.
        turn: the largest turn in degrees, except for `any_turn_share` of the crops.
        colour_share: the share of crops whose colours, contrast and sharpness change.
    """

    size: int = 640
    scales: Sequence[float] = (0.5, 1.0, 2.0, 3.0)
    scale_sampling: str = "choice"
    text_share: float = 0.75
    tallest_text: float = 0.0
    turn: float = 0.0
    any_turn_share: float = 0.0
    colour_share: float = 0.0

    def __call__(
        self, rng: Generator, pixels: Pixels, boxes: Array, ignored: Mask
    ) -> tuple[Pixels, Array, Mask]:
        matrix = self._draw(rng, np.array(pixels.shape[1::-1]), boxes[~ignored])
        crop = _warp(pixels, matrix, self.size)
        if rng.random() < self.colour_share:
            crop = _recolour(rng, crop)
        return crop, *_cut(
            boxes_to_quads(boxes) @ matrix[:, :2].T + matrix[:, 2], ignored, self.size
        )

    def _draw(self, rng: Generator, extent: Array, words: Array) -> Array:
        """The (2, 3) matrix from the image to the crop."""
        if self.scale_sampling == "range":
            scale = np.exp(rng.uniform(*np.log(self.scales)))
        else:
            scale = rng.choice(self.scales)
        centre = rng.random(2) * extent
        if len(words) and rng.random() < self.text_share:
            word = words[rng.integers(len(words))]
            height = word[2:4].min()
            if 0 < self.tallest_text < height * scale:
                scale = self.tallest_text / height * 4 ** -rng.random()
            room = np.maximum(self.size / scale - word[2:4], 0.2 * self.size / scale)
            centre = word[:2] + rng.uniform(-0.45, 0.45, 2) * room
        # Stay on the image as far as it reaches, but for a sliver that shows what its edge is like.
        half = np.minimum(0.47 * self.size / scale, extent / 2)
        centre = np.clip(centre, half, extent - half)

        degrees = rng.uniform(-1, 1) * self.turn * (rng.random() < 0.7)
        stretch = np.exp(rng.uniform(-0.2, 0.2)) if self.scale_sampling == "range" else 1
        if rng.random() < self.any_turn_share:
            degrees = rng.uniform(-180, 180)
        axes = np.array([scale * stretch, 0]), np.array([0, scale])
        linear = np.array(to_box_frame(*axes, np.radians(degrees)))
        return np.column_stack([linear, self.size / 2 - linear @ centre])


def _warp(pixels: Pixels, matrix: Array, size: int) -> Pixels:
    linear = matrix[:, :2]
    if (scale := np.sqrt(np.linalg.det(linear))) < 0.5:  # A bilinear warp alone would alias.
        extent = np.array(pixels.shape[1::-1])
        reduced = np.maximum(extent // 2 ** int(-np.log2(scale)), 1)
        pixels, linear = resize(pixels, tuple(reduced.tolist())), linear * (extent / reduced)
    # OpenCV counts from pixel centres, and labels from pixel corners.
    centred = np.column_stack([linear, matrix[:, 2] + linear @ (0.5, 0.5) - 0.5])
    return np.asarray(
        cv2.warpAffine(pixels, centred, (size, size), borderValue=[PADDING] * 3), np.uint8
    )


def _cut(quads: Array, ignored: Mask, size: int) -> tuple[Array, Mask]:
    """A word that the crop only shortens keeps what is left; one cut otherwise is don't-care."""
    upright = bounds(quads)
    seen = (upright[:, 2:] > 0).all(axis=1) & (upright[:, :2] < size).all(axis=1)
    quads, ignored, upright = quads[seen], ignored[seen], upright[seen]
    boxes = enclosing_boxes(quads)
    heights = boxes[:, 2:4].min(axis=1)
    ignored |= heights < _SMALLEST_TEXT
    for index in np.flatnonzero(((upright < 0) | (upright > size)).any(axis=1) & ~ignored):
        part = shapely.clip_by_rect(shapely.Polygon(quads[index]), 0, 0, size, size)
        ignored[index] = True
        if part.area > 0:
            rest = enclosing_boxes([shapely.get_coordinates(part)])[0]
            short, long = sorted(rest[2:4])
            enough = min(1.5 * heights[index], 0.8 * boxes[index, 2:4].max())
            if (
                part.area > 0.8 * long * heights[index]
                and short > 0.8 * heights[index]
                and long > enough
            ):
                boxes[index], ignored[index] = rest, False
    return boxes, ignored


def _recolour(rng: Generator, crop: Pixels) -> Pixels:
    saturation = rng.uniform(0.4, 1.4) * (rng.random() > 0.08)
    mixing = saturation * np.eye(3) + (1 - saturation) * _LUMA
    if rng.random() < 0.3:
        mixing = mixing[rng.permutation(3)]
    gain = np.exp(rng.uniform(-0.5, 0.35)) * rng.uniform(0.92, 1.08, 3)
    gain *= -1 if rng.random() < 0.06 else 1
    offset = 128 - 128 * gain + rng.uniform(-30, 30) + 60 * (abs(gain) - 1) * rng.random()
    changed = cv2.transform(crop, np.column_stack([mixing * gain[:, None], offset]))
    if rng.random() < 0.12:
        changed = cv2.GaussianBlur(
            changed, (5, 5), rng.uniform(0.4, 1.3), sigmaY=rng.uniform(0.4, 1)
        )
    if rng.random() < 0.1:  # Enlarged from few pixels.
        side = round(len(crop) * rng.uniform(0.55, 0.85))
        changed = cv2.resize(cv2.resize(changed, (side, side)), crop.shape[:2])
    if rng.random() < 0.1:
        grain = rng.normal(0, rng.uniform(2, 10), (97, 101, 3)).astype(np.int8)
        grain = np.pad(grain, [(0, len(crop)), (0, len(crop)), (0, 0)], "wrap")
        changed = cv2.add(changed, grain[: len(crop), : len(crop)], dtype=cv2.CV_8U)
    return np.asarray(changed, np.uint8)
