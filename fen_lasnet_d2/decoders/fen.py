"""FEN's graph gives finished upright boxes, so little is left to do."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..detections import Detections
from ..geometry.boxes import Array
from .base import TOLERANCE, Candidates, Decoder

# The network's NMS goes by IoU, which spares a box on part of a longer word.
_MOST_INSIDE = 0.7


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
        found = Detections.unordered(boxes, values[:, 2], size)
        found = found.classified(values[:, 3:], self.classes)
        return found.suppressed(found.scores, max_iou=1.0, max_inside=_MOST_INSIDE)

    def agree(self, got: Array, wanted: Array) -> bool:
        """Rounding can reorder near ties, and change which of them NMS keeps."""
        if got.shape[1:] != wanted.shape[1:]:
            return False
        paired = np.isclose(got[None], wanted[:, None], TOLERANCE, TOLERANCE).all(axis=2)
        return bool(paired.any(axis=1).mean() > 0.9)
