"""Labels as chains of quads, which follow text that bends. Straight text is a chain of one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from ..geometry.boxes import (
    Array,
    Indices,
    Mask,
    bounds,
    boxes_to_quads,
    enclosing_boxes,
    follow_text,
    rectangles_to_boxes,
    signed_area,
)

DONT_CARE = -1

# A curved word that fills less of its rectangle than this is don't-care, if it gets no chain.
_LEAST_FILL = 0.6
_MOST_CORNERS = 64
_SMALLEST_TEXT = 5.0
# Text counts as inside a window while this share of its height lies beyond its centre line.
_SEEN_PAST_CENTRE = 0.3


class Ribbons(NamedTuple):
    """The S quads of some words or lines. Those of one owner follow each other, start to end."""

    quads: Array  # (S, 4, 2): clockwise, with the first edge along the text
    owners: Indices  # (S,): ascending
    classes: Indices  # (S,): from 0, or DONT_CARE
    directed: Mask  # (S,): the first edge is known to run the way that the text reads

    @classmethod
    def of_boxes(cls, boxes: Array, classes: Indices) -> "Ribbons":
        count = len(boxes)
        quads = boxes_to_quads(follow_text(boxes))
        return cls(quads, np.arange(count), classes, np.zeros(count, bool))

    @classmethod
    def join(cls, parts: Sequence["Ribbons"]) -> "Ribbons":
        firsts = np.cumsum([0, *(part.owners.max(initial=-1) + 1 for part in parts[:-1])])
        apart = (p._replace(owners=p.owners + n) for p, n in zip(parts, firsts, strict=True))
        return cls(*map(np.concatenate, zip(*apart, strict=True)))

    def take(self, index: Indices | Mask) -> "Ribbons":
        return Ribbons._make(field[index] for field in self)

    def chains(self) -> Sequence[Indices]:
        """The indices of each owner's quads."""
        firsts = np.flatnonzero(np.diff(self.owners, prepend=-1))
        return np.split(np.arange(len(self.owners)), firsts)[1:]

    def mapped(self, matrix: Array) -> "Ribbons":
        """By a (2, 3) affine matrix."""
        points = self.quads.reshape(-1, 2) @ matrix[:, :2].T + matrix[:, 2]
        return self._replace(quads=points.reshape(-1, 4, 2))

    def as_dont_care(self) -> "Ribbons":
        return self._replace(classes=np.full_like(self.classes, DONT_CARE))

    def straight(self) -> "Ribbons":
        """With the text that bends made don't-care."""
        is_chain = self.totals(np.ones(len(self.owners))) > 1
        return self._replace(classes=np.where(is_chain, DONT_CARE, self.classes))

    def centre_lines(self) -> tuple[Array, Array]:
        """Where each quad's centre line starts, and the step to its end."""
        starts = (self.quads[:, 0] + self.quads[:, 3]) / 2
        return starts, (self.quads[:, 1] + self.quads[:, 2]) / 2 - starts

    def sides(self) -> tuple[Array, Array]:
        """Each quad's length and mean height."""
        lengths = np.maximum(np.hypot(*self.centre_lines()[1].T), 1e-6)
        return lengths, np.abs(signed_area(self.quads)) / lengths

    def totals(self, values: Array) -> Array:
        """For each quad, the sum over its owner's."""
        return np.asarray(np.bincount(self.owners, values), np.float64)[self.owners]


def fit_boxes(polygons: Sequence[Array], classes: Indices) -> tuple[Array, Indices]:
    """The smallest (N, 5) box around each polygon, and its class: don't-care if it fits badly."""
    boxes, classes = enclosing_boxes(polygons), classes.copy()
    for n, points in enumerate(polygons):
        if len(points) > 4 and shapely.Polygon(points).area <= _LEAST_FILL * boxes[n, 2:4].prod():
            classes[n] = DONT_CARE
    return boxes, classes


def fit_ribbons(polygons: Sequence[Array], classes: Indices, directed: bool) -> Ribbons:
    """
    Args:
        directed: each polygon starts at its text's top left. Otherwise the picture is taken to be
            upright, and only text that is nearly level has a known direction.
    """
    chains = [points[None] if len(points) == 4 else _chain(points) for points in polygons]
    classes = classes.copy()
    for n in (n for n, chain in enumerate(chains) if not len(chain)):
        box, classes[n : n + 1] = fit_boxes([polygons[n]], classes[n : n + 1])
        chains[n] = boxes_to_quads(follow_text(box))
    counts = np.array([len(chain) for chain in chains], np.intp)
    owners = np.repeat(np.arange(len(chains)), counts)
    quads = np.concatenate([np.zeros((0, 4, 2)), *chains])
    ribbons = Ribbons(quads, owners, classes[owners], np.full(len(owners), directed))
    if directed:
        return ribbons
    straight = counts[owners] == 1
    quads[straight] = _start_at_top_left(quads[straight])
    across, down = map(ribbons.totals, ribbons.centre_lines()[1].T)
    return ribbons._replace(directed=across > np.abs(down))


def cut(ribbons: Ribbons, windows: Array) -> Ribbons:
    """What is seen through (S, 4) bounds: for each quad, those of the window that it is behind.

    Text that it only shortens keeps what is left. Text that is cut across its height, or down to
    a stub, or is too small to read, is don't-care.
    """
    low, high = windows[:, :2], windows[:, 2:]
    lengths, heights = ribbons.sides()
    whole = ribbons.totals(lengths)
    starts, steps = ribbons.centre_lines()
    inset = _SEEN_PAST_CENTRE * np.abs(steps[:, ::-1]) * (heights / lengths)[:, None]
    first, last = _span_within(starts, steps, low + inset, high - inset)
    seen = ribbons.totals((last - first) * lengths)
    kept = (seen > np.minimum(1.5 * heights, 0.8 * whole)) & (ribbons.classes != DONT_CARE)
    kept &= (last > first) & (np.minimum(heights, 2 * whole) >= _SMALLEST_TEXT)
    # The rest ends where it leaves the window, or it would mask the picture that lies alongside.
    reach = np.abs(ribbons.quads[:, :2] - ribbons.quads[:, :1:-1]).max(axis=1) / 2
    enters, leaves = _span_within(starts, steps, low - reach, high + reach)
    first, last = np.where(kept, [first, last], enters)
    rest = Ribbons.join([_between(ribbons, enters, first), _between(ribbons, last, leaves)])
    upright, own = bounds(rest.quads), np.vstack([windows[first > enters], windows[leaves > last]])
    shown = ((upright[:, 2:] > own[:, :2] + 0.5) & (upright[:, :2] + 0.5 < own[:, 2:])).all(axis=1)
    rest = rest._replace(owners=np.arange(len(shown))).take(shown)
    return Ribbons.join([_between(ribbons, first, last), rest.as_dont_care()])


def _span_within(starts: Array, steps: Array, low: Array, high: Array) -> tuple[Array, Array]:
    """The shares of each step between which it is within its two corners."""
    steps = np.where(np.abs(steps) < 1e-9, 1e-9, steps)
    crossings = (low - starts) / steps, (high - starts) / steps
    first = np.minimum(*crossings).max(axis=1).clip(0, 1)
    return first, np.maximum(*crossings).min(axis=1).clip(first, 1)


def _between(ribbons: Ribbons, first: Array, last: Array) -> Ribbons:
    """The part of each quad between two shares of its length, where there is one."""
    some = last > first
    part, shares = ribbons.take(some), np.column_stack([first, last, last, first])[some]
    starts, ends = part.quads[:, [0, 0, 3, 3]], part.quads[:, [1, 1, 2, 2]]
    return part._replace(quads=starts + shares[..., None] * (ends - starts))


def _chain(points: Array) -> Array:
    """The quads of a polygon that is a top edge and a bottom edge back; none for any other."""
    pairs, best, least = len(points) // 2, np.zeros((0, 4, 2)), np.inf
    for shift in range(pairs) if len(points) in range(6, _MOST_CORNERS + 1, 2) else ():
        top, bottom = np.roll(points, -shift, axis=0).reshape(2, pairs, 2)
        bottom = bottom[::-1]
        # It may start at any corner. The right one pairs the corners that are closest.
        rungs = np.hypot(*(top - bottom).T).sum() * (1.25 if shift else 1)
        if rungs < least:
            least, best = rungs, np.stack([top[:-1], top[1:], bottom[1:], bottom[:-1]], axis=1)
    halves = best[:, [[0, 1, 2], [2, 3, 0], [1, 2, 3], [3, 0, 1]]]
    return best if (signed_area(halves) > 0).all() else best[:0]


def _start_at_top_left(quads: Array) -> Array:
    boxes = rectangles_to_boxes(quads)
    quarters = np.round((boxes[:, 4] - follow_text(boxes)[:, 4]) / 90).astype(np.intp)
    return quads[np.arange(len(quads))[:, None], (np.arange(4) + quarters[:, None]) % 4]
