"""ICDAR 2013's two protocols, which give credit for splits and merges."""

from collections.abc import Iterator, Sequence

import numpy as np
import shapely

from ..formats.annotations import Region
from ..geometry.boxes import Array, Indices, Mask
from .overlaps import Overlaps, Shapes, outlines, overlaps
from .tally import Outcome

_COVERAGE = 0.8
_PURITY = 0.4
_SPLIT_CREDIT = 0.8


def match_by_area(truths: Sequence[Region], found: Sequence[Region], deteval: bool) -> Outcome:
    """The `icdar2013` protocol, or its stricter form `deteval`."""
    truth, guess, shared, true_area, found_area = _overlaps(outlines(truths), outlines(found))
    coverage, purity = shared / true_area, shared / found_area

    cared = np.array([not region.ignore for region in truths], bool)
    counted = np.ones(len(found), bool)
    counted[guess[~cared[truth] & (purity > _PURITY)]] = False
    outcome = Outcome(np.zeros(len(truths)), np.zeros(len(found)), cared, counted)
    recall, precision = outcome.recall_credits, outcome.precision_credits
    truth_touches = np.bincount(truth[counted[guess]], minlength=len(truths))
    found_touches = np.bincount(guess[cared[truth]], minlength=len(found))

    def reaches(parts: Array, needed: float) -> bool:
        total = sum(parts.tolist())
        return bool((round(total, 4) if deteval else total) >= needed)

    qualifies = (coverage >= _COVERAGE) & (purity >= _PURITY)
    pairs = qualifies & cared[truth] & counted[guess]
    pairs &= np.bincount(truth[qualifies], minlength=len(truths))[truth] == 1
    pairs &= np.bincount(guess[qualifies], minlength=len(found))[guess] == 1
    if deteval:
        pairs &= (truth_touches[truth] == 1) & (found_touches[guess] == 1)
    # The protocol also wants the centres closer than the mean diagonal, as any overlap makes them.
    recall[truth[pairs]] = precision[guess[pairs]] = 1

    free = cared & (recall == 0) & (truth_touches >= 2 * deteval)
    for row, parts in _grouped(truth, guess, free[truth] & counted[guess] & (purity >= _PURITY)):
        parts = parts[precision[guess[parts]] == 0]
        if reaches(coverage[parts], _COVERAGE):
            whole = deteval and len(parts) == 1
            recall[row] = precision[guess[parts]] = 1 if whole else _SPLIT_CREDIT

    free = counted & (precision == 0) & (found_touches >= 2 * deteval)
    covered = free[guess] & cared[truth] & (coverage >= _COVERAGE)
    for column, parts in _grouped(guess, truth, covered):
        parts = parts[recall[truth[parts]] == 0]
        if reaches(purity[parts], _PURITY):
            recall[truth[parts]] = precision[column] = 1
    return outcome


def _overlaps(truths: Shapes, found: Shapes) -> Overlaps:
    """An upright truth gives only the text's bounds, so it is compared with a detection's bounds,
    as the competition does. Any other truth is compared with the detection's own polygon.
    """
    upright = shapely.area(truths) >= shapely.area(shapely.envelope(truths)) * (1 - 1e-9)
    nothing = np.full(len(truths), None)
    boxes = overlaps(
        np.where(upright, _inclusive_bounds(truths), nothing), _inclusive_bounds(found)
    )
    polygons = overlaps(np.where(upright, nothing, truths), found)
    return Overlaps._make(map(np.concatenate, zip(boxes, polygons, strict=True)))


def _inclusive_bounds(shapes: Shapes) -> Shapes:
    """The competition counts both end pixels."""
    left, top, right, bottom = shapely.bounds(shapes).T
    return np.asarray(shapely.box(left, top, right + 1, bottom + 1))


def _grouped(owners: Indices, partners: Indices, chosen: Mask) -> Iterator[tuple[int, Indices]]:
    """Each owner and its chosen pairs, both in file order."""
    pairs = np.flatnonzero(chosen)
    pairs = pairs[np.lexsort((partners[pairs], owners[pairs]))]
    distinct, starts = np.unique(owners[pairs], return_index=True)
    return zip(distinct.tolist(), np.split(pairs, starts)[1:], strict=True)
