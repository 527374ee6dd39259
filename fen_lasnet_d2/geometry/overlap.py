"""Exact overlap of rotated boxes, and non-maximum suppression.

Detectron2's own versions give wrong answers on nearly collinear edges, which text is full of.
"""

import numpy as np
import shapely

from .boxes import (
    Array,
    Indices,
    Mask,
    bounds_area,
    box_bounds,
    boxes_to_quads,
    signed_area,
    to_box_frame,
)
from .outlines import Curves, is_bent, to_shapes

# An exact overlap takes over a kilobyte while it is worked out.
_PAIRS_AT_ONCE = 8192


def intersection(first: Array, second: Array) -> Array:
    """The area that each of (N, 5) boxes shares with its partner.

    The first box's outline is pressed into the second by clamping its coordinates; the pressed
    outline encloses just the overlap. Clamping is continuous, so no pair of edges is special.
    """
    first, second = first.astype(np.float64), second.astype(np.float64)
    dx, dy = (first[:, :2] - second[:, :2]).T
    centre = to_box_frame(dx, dy, np.radians(second[:, 4]))
    start = boxes_to_quads(np.column_stack([*centre, first[:, 2:4], first[:, 4] - second[:, 4]]))
    step = start[:, [1, 2, 3, 0]] - start
    half = second[:, None, 2:4] / 2

    # An edge bends only where it crosses one of the four lines that bound the second box.
    divisor = np.where(np.abs(step) < 1e-100, 1, step)
    crossings = [(-half - start) / divisor, (half - start) / divisor, np.zeros_like(start[..., :1])]
    bends = np.sort(np.clip(np.concatenate(crossings, axis=2), 0, 1), axis=2)
    outline = (start[:, :, None] + bends[..., None] * step[:, :, None]).reshape(-1, 20, 2)
    return np.abs(signed_area(np.clip(outline, -half, half)))


def iou(first: Array, second: Array) -> Array:
    """Intersection over union of each of (N, 5) boxes with its partner; 0 for an empty box."""
    areas = first[:, 2] * first[:, 3], second[:, 2] * second[:, 3]
    shared = np.minimum(intersection(first, second), np.minimum(*areas))
    return shared / np.maximum(areas[0] + areas[1] - shared, 1e-30)


def nearby_pairs(first: Array, second: Array) -> tuple[Indices, Indices]:
    """Index pairs of boxes whose upright bounds meet, found without trying every pair."""
    ours = shapely.box(*box_bounds(first).T)
    theirs = ours if second is first else shapely.box(*box_bounds(second).T)
    rows, columns = shapely.STRtree(theirs).query(ours)
    return rows, columns


def pairwise_iou(first: Array, second: Array) -> Array:
    """The (N, M) matrix of IoU between (N, 5) and (M, 5) boxes."""
    rows, columns = nearby_pairs(first, second)
    matrix = np.zeros((len(first), len(second)))
    matrix[rows, columns] = iou(first[rows], second[columns])
    return matrix


def leaders(
    boxes: Array,
    scores: Array,
    max_iou: float,
    max_inside: float = 1.0,
    curves: Curves | None = None,
) -> Indices:
    """Greedy suppression: for each box, the index of the kept box that stands for it.

    A box gives way to a better one when their IoU is above `max_iou`, or when more than
    `max_inside` of either lies within the other. Text that bends is judged by its outline.
    """
    if len(boxes) < 2:
        return np.arange(len(boxes))
    order = np.argsort(-scores, kind="stable")
    ranked = boxes[order].astype(np.float64)
    better, worse = nearby_pairs(ranked, ranked)
    better, worse = better[better < worse], worse[better < worse]
    clash = np.zeros(len(better), bool)
    for start in range(0, len(better), _PAIRS_AT_ONCE):
        some = slice(start, start + _PAIRS_AT_ONCE)
        clash[some] = _clash(ranked[better[some]], ranked[worse[some]], max_iou, max_inside)
    if curves is not None and (bent := is_bent(curves)[order]).any():
        pairs = np.flatnonzero(bent[better] | bent[worse])
        first, second = (
            to_shapes(boxes[n], curves[n]) for n in order[[better[pairs], worse[pairs]]]
        )
        shared, areas = (
            shapely.area(shapely.intersection(first, second)),
            shapely.area([first, second]),
        )
        clash[pairs] = _is_too_much(shared, areas[0], areas[1], max_iou, max_inside)

    leader = list(range(len(boxes)))
    for winner, loser in sorted(zip(better[clash].tolist(), worse[clash].tolist(), strict=True)):
        if leader[winner] == winner and leader[loser] == loser:
            leader[loser] = winner
    result = np.empty_like(order)
    result[order] = order[leader]
    return result


def nms(
    boxes: Array,
    scores: Array,
    max_iou: float,
    max_inside: float = 1.0,
    curves: Curves | None = None,
) -> Indices:
    """The indices of the boxes that `leaders` keeps, best first."""
    leader = leaders(boxes, scores, max_iou, max_inside, curves)
    kept = np.flatnonzero(leader == np.arange(len(boxes)))
    return kept[np.argsort(-scores[kept], kind="stable")]


def _is_too_much(
    shared: Array, first: Array, second: Array, max_iou: float, max_inside: float
) -> Mask:
    """All three are areas."""
    smaller = np.minimum(first, second)
    shared = np.minimum(shared, smaller)
    return (shared > max_iou * (first + second - shared)) | (shared > max_inside * smaller)


def _clash(first: Array, second: Array, max_iou: float, max_inside: float) -> Mask:
    limits = first[:, 2] * first[:, 3], second[:, 2] * second[:, 3], max_iou, max_inside
    # Boxes share no more than their upright bounds do, which clears most neighbours cheaply.
    ours, theirs = box_bounds(first), box_bounds(second)
    corners = np.maximum(ours[:, :2], theirs[:, :2]), np.minimum(ours[:, 2:], theirs[:, 2:])
    shared = bounds_area(np.concatenate(corners, axis=1))
    if (doubtful := _is_too_much(shared, *limits)).any():
        shared[doubtful] = intersection(first[doubtful], second[doubtful])
    return _is_too_much(shared, *limits)
