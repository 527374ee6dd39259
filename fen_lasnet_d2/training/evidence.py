"""How much a few held-out images say about which of two results is better."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..geometry.boxes import Array
from ..scoring.tally import Outcome

_DRAWS = 2000


class Comparison(NamedTuple):
    before: float
    after: float
    # The gain in H-mean that other images like these might show, one for each draw.
    gains: Array

    @property
    def chance_of_gain(self) -> float:
        return float(np.mean(self.gains > 0))

    @property
    def interval(self) -> tuple[float, float]:
        """It holds nine tenths of the draws."""
        low, high = np.percentile(self.gains, (5, 95))
        return float(low), float(high)


def compare(before: Sequence[Outcome], after: Sequence[Outcome]) -> Comparison:
    """Draws both the images and the words in them afresh, so that even one image has a spread."""
    counts = np.array(list(map(_counts, before, after)), float)
    rng = np.random.default_rng(0)
    expected = rng.exponential(size=(_DRAWS, len(counts)))
    expected = expected / expected.mean(axis=1, keepdims=True) @ counts
    # Half a word of each kind stands for what so few images did not happen to show.
    old, new = _hmeans(rng.poisson(expected + 0.5))
    first, second = _hmeans(counts.sum(axis=0))
    return Comparison(float(first), float(second), new - old)


def _counts(before: Outcome, after: Outcome) -> list[int]:
    """Words found by both, only after, only before, and by neither; false alarms of each."""
    old, new = (each.recall_credits[each.cared] > 0 for each in (before, after))
    false = [int((each.precision_credits[each.counted] == 0).sum()) for each in (before, after)]
    return [*(int(np.sum(a & b)) for b in (new, ~new) for a in (old, ~old)), *false]


def _hmeans(counts: Array) -> tuple[Array, Array]:
    both, gained, lost, neither, false_before, false_after = counts.T
    words = both + gained + lost + neither
    old, new = both + lost, both + gained
    return (
        2 * old / np.maximum(words + old + false_before, 1),
        2 * new / np.maximum(words + new + false_after, 1),
    )
