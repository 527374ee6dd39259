"""ICDAR 2013's two protocols for upright boxes, which give credit for splits and merges."""

from collections.abc import Sequence

import numpy as np

from ..formats.annotations import Region
from ..geometry.boxes import Array
from .tally import Outcome

_COVERAGE = 0.8
_PURITY = 0.4
_SPLIT_CREDIT = 0.8


def match_by_area(truths: Sequence[Region], found: Sequence[Region], deteval: bool) -> Outcome:
    """The `icdar2013` protocol, or its stricter form `deteval`."""
    true_boxes, found_boxes = _inclusive_bounds(truths), _inclusive_bounds(found)
    rows, columns = true_boxes[:, None], found_boxes[None]
    overlap = np.minimum(rows[..., 2:], columns[..., 2:]) - np.maximum(
        rows[..., :2], columns[..., :2]
    )
    shared = np.maximum(overlap, 0).prod(axis=2)
    true_sizes, found_sizes = (boxes[..., 2:] - boxes[..., :2] for boxes in (rows, columns))
    coverage, purity = shared / true_sizes.prod(axis=2), shared / found_sizes.prod(axis=2)

    cared = np.array([not region.ignore for region in truths], bool)
    counted = ~(purity[~cared] > _PURITY).any(axis=0)
    outcome = Outcome(np.zeros(len(truths)), np.zeros(len(found)), cared, counted)
    recall, precision = outcome.recall_credits, outcome.precision_credits
    truth_touches = (shared[:, counted] > 0).sum(axis=1)
    found_touches = (shared[cared] > 0).sum(axis=0)

    def reaches(parts: Array, needed: float) -> bool:
        total = sum(parts.tolist())
        return bool((round(total, 4) if deteval else total) >= needed)

    qualifies = (coverage >= _COVERAGE) & (purity >= _PURITY)
    pairs = qualifies & (qualifies.sum(axis=0) == 1) & (qualifies.sum(axis=1, keepdims=True) == 1)
    pairs &= cared[:, None] & counted
    if deteval:
        pairs &= (truth_touches == 1)[:, None] & (found_touches == 1)
    # The protocol also wants the centres closer than the mean diagonal, as any overlap makes them.
    recall[pairs.any(axis=1)] = precision[pairs.any(axis=0)] = 1

    for row in np.flatnonzero(cared & (recall == 0) & (truth_touches >= 2 * deteval)):
        parts = counted & (precision == 0) & (purity[row] >= _PURITY)
        if reaches(coverage[row, parts], _COVERAGE):
            recall[row] = precision[parts] = 1 if deteval and parts.sum() == 1 else _SPLIT_CREDIT

    for column in np.flatnonzero(counted & (precision == 0) & (found_touches >= 2 * deteval)):
        parts = cared & (recall == 0) & (coverage[:, column] >= _COVERAGE)
        if reaches(purity[parts, column], _PURITY):
            recall[parts] = precision[column] = 1
    return outcome


def _inclusive_bounds(regions: Sequence[Region]) -> Array:
    """These protocols count both end pixels."""
    corners = [(*each.polygon.min(axis=0), *each.polygon.max(axis=0) + 1) for each in regions]
    return np.array(corners, np.float64).reshape(-1, 4)
