"""FEN's graph gives finished upright boxes, so little is left to do."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..detections import Detections
from ..geometry.boxes import Array, box_bounds
from ..geometry.overlap import nearby_pairs
from .base import TILE_CONTEXT, TOLERANCE, Candidates, Decoder

# The network's NMS goes by IoU, which spares a box on part of a longer word.
_MOST_INSIDE = 0.7
# Each of two tiles sees a very long word end at its own edge, so the two parts share this much.
_SHARED_BY_TILES, _SLACK = 2 * TILE_CONTEXT, 24


@dataclass(frozen=True, kw_only=True)
class FENDecoder(Decoder):
    """A row of the output is left, top, right, bottom, a score, and any classes' logits."""

    architecture = "FEN"
    output = ("boxes", "slots")

    def fits(self, output: Array, tile: Sequence[int]) -> bool:
        return output.shape[1:] == (5 + self.class_channels,)

    def select(self, output: Array) -> Candidates:
        rows = output[output[:, 4] > 0].astype(np.float64)
        low, high = rows[:, :2], rows[:, 2:4]
        return Candidates((low + high) / 2, np.column_stack([high - low, rows[:, 4:]]))

    def decode(self, candidates: Candidates, size: tuple[int, int]) -> Detections:
        centres, values = candidates
        boxes = np.column_stack([centres, values[:, :2], np.zeros(len(values))])
        found = Detections.unordered(_joined_across_seams(boxes), values[:, 2], size)
        found = found.classified(values[:, 3:], self.classes)
        return found.suppressed(found.scores, max_iou=1.0, max_inside=_MOST_INSIDE)

    def agree(self, got: Array, wanted: Array) -> bool:
        """Rounding can reorder near ties, and change which of them NMS keeps."""
        if got.shape[1:] != wanted.shape[1:]:
            return False
        paired = np.isclose(got[None], wanted[:, None], TOLERANCE, TOLERANCE).all(axis=2)
        return bool(np.any(paired, axis=1).mean() > 0.9)


def _joined_across_seams(boxes: Array) -> Array:
    """The left part of each word that a seam has cut grows to the end of its right part."""
    long = np.flatnonzero(boxes[:, 2] > _SHARED_BY_TILES)
    first, second = (long[each] for each in nearby_pairs(boxes[long], boxes[long]))
    left, top, right, bottom = box_bounds(boxes).T
    in_row = np.abs(top[first] - top[second]) + np.abs(bottom[first] - bottom[second])
    is_cut = np.abs(right[first] - left[second] - _SHARED_BY_TILES) < _SLACK
    is_cut &= (in_row < boxes[first, 3] / 2) & (right[second] > right[first] + _SLACK)
    for own, other in sorted(
        zip(first[is_cut], second[is_cut], strict=True), key=lambda p: -left[p[0]]
    ):
        right[own], left[other] = right[other], left[own]
    return np.column_stack([(left + right) / 2, boxes[:, 1], right - left, boxes[:, 3:]])
