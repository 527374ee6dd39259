"""Credits and counts, which are summed over images before they are divided."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from ..geometry.boxes import Array, Mask


class Outcome(NamedTuple):
    """How each truth and each detection of one image fared."""

    recall_credits: Array
    precision_credits: Array
    cared: Mask
    counted: Mask  # False for a detection that was set aside on a don't-care region


@dataclass(frozen=True)
class Tally:
    recall_credit: float
    precision_credit: float
    truths: int
    detections: int

    @classmethod
    def of(cls, outcomes: Iterable[Outcome]) -> "Tally":
        each = list(outcomes)
        recall, precision, truths, detections = (sum(o[i].sum() for o in each) for i in range(4))
        return cls(float(recall), float(precision), int(truths), int(detections))

    @property
    def precision(self) -> float:
        return self.precision_credit / self.detections if self.detections else 0.0

    @property
    def recall(self) -> float:
        return self.recall_credit / self.truths if self.truths else 0.0

    @property
    def hmean(self) -> float:
        total = self.precision + self.recall
        return 2 * self.precision * self.recall / total if total else 0.0

    def figures(self) -> dict[str, float]:
        return {"precision": self.precision, "recall": self.recall, "hmean": self.hmean}
