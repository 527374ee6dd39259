"""Grouping LASNet's locations into words, in time linear in their number."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import cv2
import numpy as np

from ..errors import InputError
from ..geometry.boxes import Array, Indices, Mask, bounds_area, box_bounds, to_box_frame
from ..geometry.outlines import Curves, is_bent, no_curves
from ..geometry.overlap import leaders, nms
from .curves import follow_bends
from .lafs import ANGLE, Locations, Merging, merge

# Text covers its part of a picture about once. Maps of noise can pile up boxes without end.
_MOST_LAYERS = 8
_ALWAYS_KEPT = 1000
# Neighbours need not agree on edges past this many pixels: across a seam, each sees its tile's.
_FAR = 128
# A word's locations cover about 0.4 of its box. Under this share, its odds fall steeply.
_HOLLOW = 0.15


@dataclass(frozen=True)
class Decoding:
    """The thresholds that turn maps into boxes.

    Attributes:
        location_threshold: the score from which a location takes part.
        link_iou: neighbouring locations whose boxes overlap this much predict the same word.
        group_iou: so do groups whose merged boxes overlap this much.
        max_inside: of two boxes, one with more than this share inside the other, one is dropped.
        average_logits: a word's score comes from its locations' mean logit, not their mean score.
            A small word then loses less by its doubtful rim.
    """

    location_threshold: float = 0.5
    link_iou: float = 0.6
    group_iou: float = 0.4
    max_inside: float = 0.7
    average_logits: bool = False
    merging: Merging = field(default_factory=Merging)

    def __post_init__(self) -> None:
        shares = self.link_iou, self.group_iou, self.max_inside
        if not (0 < self.location_threshold < 1 and all(0 <= each <= 1 for each in shares)):
            raise InputError(f"{self}: expected thresholds between 0 and 1")

    @property
    def least_logit(self) -> float:
        return math.log(self.location_threshold / (1 - self.location_threshold))


class Groups(NamedTuple):
    """N words, best first, and the M locations that make them."""

    boxes: Array  # (N, 5)
    curves: Curves
    scores: Array  # (N,)
    members: Indices  # (M,): the locations
    owners: Indices  # (M,): the word of each

    def means(self, values: Array) -> Array:
        """(N, C): each word's mean of some values that every location has."""
        counts = np.bincount(self.owners)
        means = [np.bincount(self.owners, each) / counts for each in values[self.members].T]
        return np.reshape(means, (values.shape[1], len(counts))).T


def group_locations(
    locations: Locations, stride: int, decoding: Decoding, may_bend: bool = False
) -> Groups:
    """With `may_bend`, each location's angle must be along its text."""
    members = np.arange(len(locations.scores))
    if not len(members):
        return Groups(np.zeros((0, 5)), no_curves(0), np.zeros(0), members, members)

    def shapes(locations: Locations, groups: Indices) -> tuple[Array, Curves]:
        boxes = merge(locations, groups, decoding.merging)
        return (
            follow_bends(locations, groups, boxes) if may_bend else (boxes, no_curves(len(boxes)))
        )

    columns, rows = (locations.points // stride).astype(np.intp).T
    groups = _link_neighbours(locations, rows, columns, decoding.link_iou)
    boxes, curves = shapes(locations, groups)
    support: Any = np.bincount(groups, locations.scores)
    if (
        len(boxes) > _ALWAYS_KEPT
        and not (wanted := _within_reason(boxes, support, locations)).all()
    ):
        members = members[wanted[groups]]
        locations, groups = _members(locations, groups, wanted)
        boxes, curves, support = boxes[wanted], curves[wanted], support[wanted]

    leader = leaders(boxes, support, decoding.group_iou, curves=curves)
    if not (leads := leader == np.arange(len(boxes))).all():
        groups, boxes, curves = _renumbered(leads)[leader[groups]], boxes[leads], curves[leads]
        grown = np.bincount(leader, minlength=len(leads))[leads] > 1
        boxes[grown], curves[grown] = shapes(*_members(locations, groups, grown))
        support = np.bincount(groups, locations.scores)

    scores = _scores(locations.scores, groups, decoding.average_logits)
    if may_bend:
        scores = _doubting_hollow(scores, boxes, np.bincount(groups) * stride**2, is_bent(curves))
    kept = nms(boxes, support, decoding.group_iou, decoding.max_inside, curves)
    kept = kept[np.argsort(-scores[kept], kind="stable")]
    places = np.full(len(boxes), -1)
    places[kept] = np.arange(len(kept))
    owners = places[groups]
    return Groups(
        boxes[kept], curves[kept], scores[kept], members[owners >= 0], owners[owners >= 0]
    )


def _scores(scores: Array, groups: Indices, average_logits: bool) -> Array:
    counts = np.bincount(groups)
    if not average_logits:
        return np.bincount(groups, scores) / counts
    log_odds_against = np.log(np.maximum(1 / scores - 1, 1e-9))
    return 1 / (1 + np.exp(np.bincount(groups, log_odds_against) / counts))


def _doubting_hollow(scores: Array, boxes: Array, covered: Indices, bent: Mask) -> Array:
    """A few sure locations can give a large, false box, as where a curve changes its encoding."""
    fill = covered / np.maximum(boxes[:, 2] * boxes[:, 3], 1)
    kept = scores * np.where(bent, 1, np.minimum(fill / _HOLLOW, 1) ** 2)
    return np.asarray(kept / (kept + 1 - scores))


def _within_reason(boxes: Array, support: Array, locations: Locations) -> Mask:
    """The best-supported boxes, until they lie so deep that comparing them would be quadratic."""
    x, y = locations.points.T
    low, high = np.array([[x.min(), y.min()], [x.max(), y.max()]])
    areas = bounds_area(np.clip(box_bounds(boxes), np.tile(low, 2), np.tile(high, 2)))
    order = np.argsort(-support, kind="stable")
    wanted = np.empty(len(boxes), bool)
    wanted[order] = np.cumsum(areas[order]) <= _MOST_LAYERS * np.prod(high - low)
    wanted[order[:_ALWAYS_KEPT]] = True
    return wanted


def _members(locations: Locations, groups: Indices, wanted: Mask) -> tuple[Locations, Indices]:
    """The locations of the wanted groups, and those groups numbered afresh."""
    members = np.flatnonzero(wanted[groups])
    return locations.take(members), _renumbered(wanted)[groups[members]]


def _renumbered(kept: Mask) -> Indices:
    """Each kept item's index once the others are gone."""
    return np.cumsum(kept) - 1


def _link_neighbours(
    locations: Locations, rows: Indices, columns: Indices, min_iou: float
) -> Indices:
    """Number the chains of neighbours that agree. A chain joins both ends of a long line."""
    rows, columns = rows - rows.min(), columns - columns.min()
    index = np.full((rows.max() + 2, columns.max() + 2), -1, np.int32)
    index[rows, columns] = np.arange(len(rows))
    # Locations sit on the even cells of a doubled grid, and links on the cells between them.
    graph = np.zeros((2 * index.shape[0], 2 * index.shape[1]), np.uint8)
    graph[2 * rows, 2 * columns] = 1
    for down, right in ((0, 1), (1, 0)):
        neighbour = index[rows + down, columns + right]
        own = np.flatnonzero(neighbour >= 0)
        own = own[_aligned_iou(locations.take(own), locations.take(neighbour[own])) > min_iou]
        graph[2 * rows[own] + down, 2 * columns[own] + right] = 1
    _, labels = cv2.connectedComponents(graph, connectivity=4)
    return labels[2 * rows, 2 * columns].astype(np.intp) - 1


def _aligned_iou(first: Locations, second: Locations) -> Array:
    """IoU as if the two boxes were parallel, which those of neighbours nearly are."""
    radians = first.geometry[:, ANGLE]
    # Offsets and distances are small, so float32 will do, in a fraction of the time.
    dx, dy = (second.points - first.points).T.astype(np.float32, order="C")
    along, down = to_box_frame(dx, dy, radians.astype(np.float32))
    ours, theirs = (
        np.minimum(each.geometry[:, :4].T.astype(np.float32, order="C"), _FAR)
        for each in (first, second.aligned(radians))
    )
    theirs += np.stack([-down, along, down, -along])

    def area(sides: Array) -> Array:
        return np.maximum(sides[0] + sides[2], 0) * np.maximum(sides[1] + sides[3], 0)

    shared = area(np.minimum(ours, theirs))
    return shared / np.maximum(area(ours) + area(theirs) - shared, 1e-9)
