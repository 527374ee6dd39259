"""ICDAR 2015's protocol: one-to-one matches by polygon IoU."""

from collections.abc import Sequence

import numpy as np

from ..formats.annotations import Region
from .overlaps import outlines, overlaps
from .tally import Outcome


def match_by_iou(
    truths: Sequence[Region], found: Sequence[Region], min_iou: float = 0.5
) -> Outcome:
    shapes = outlines([*truths, *found])
    truth, guess, shared, true_area, found_area = overlaps(*np.split(shapes, [len(truths)]))

    cared = np.array([not region.ignore for region in truths], bool)
    counted = np.ones(len(found), bool)
    counted[guess[~cared[truth] & (shared > found_area / 2)]] = False
    close = cared[truth] & counted[guess] & (shared > min_iou * (true_area + found_area - shared))

    outcome = Outcome(np.zeros(len(truths)), np.zeros(len(found)), cared, counted)
    for row, column in sorted(zip(truth[close].tolist(), guess[close].tolist(), strict=True)):
        if not outcome.recall_credits[row] and not outcome.precision_credits[column]:
            outcome.recall_credits[row] = outcome.precision_credits[column] = 1
    return outcome
