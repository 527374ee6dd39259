"""Location-aware feature selection: many locations' boxes for one word become one box."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..geometry.boxes import Array, Indices, from_box_frame, to_box_frame
from ..geometry.grid import expand_runs

# The order of the four distances. It runs clockwise, so a quarter turn is a shift by one.
TOP, RIGHT, BOTTOM, LEFT = range(4)
ANGLE = 4

METHODS = ("lafs", "single", "mean")
CONSTRAINTS = {"none": (), "top_bottom": (TOP, BOTTOM), "left_right": (LEFT, RIGHT)}

# Locations that run this many text heights show a line's angle better than any of them predicts it.
_LONG_RUN = 6
# Any colder, and the softmax would overflow.
_LEAST_SOFTNESS = 0.002
# In reaches. Any farther, and a weight would vanish in float32.
FARTHEST_REACH = 25


class Locations(NamedTuple):
    """What N locations predict."""

    points: Array  # (N, 2): x and y in pixels
    scores: Array  # (N,)
    geometry: Array  # (N, 5): distances to the four edges, then radians
    confidence: Array  # (N, 5): one for each part of the geometry

    def take(self, index: Indices) -> "Locations":
        return Locations(*(field.take(index, axis=0) for field in self))

    def boxes(self) -> Array:
        top, right, bottom, left, radians = self.geometry.T
        dx, dy = from_box_frame((right - left) / 2, (bottom - top) / 2, radians)
        x, y = self.points.T
        return np.column_stack([x + dx, y + dy, left + right, top + bottom, np.degrees(radians)])

    def aligned(self, radians: Array) -> "Locations":
        """The same boxes, each in the encoding whose angle is nearest to `radians`."""
        quarters = np.round((self.geometry[:, ANGLE] - radians) / (np.pi / 2)).astype(np.intp)
        turned = np.flatnonzero(quarters)
        if not len(turned):
            return self
        geometry, confidence = self.geometry.copy(), self.confidence.copy()
        sides = turned[:, None], (np.arange(4) + quarters[turned, None]) % 4
        geometry[turned, :4], confidence[turned, :4] = geometry[sides], confidence[sides]
        geometry[:, ANGLE] -= quarters * (np.pi / 2)
        return self._replace(geometry=geometry, confidence=confidence)


@dataclass(frozen=True)
class Merging:
    """How a group of locations becomes one box.

    Attributes:
        method: "lafs"; "single" for the best-scoring location; "mean" for EAST's weighted mean.
        top_k: how many of the most confident locations LAFS averages for each component.
        constraint: the pair of edges that may be taken only from the nearer half of the box.
        softness: above 0, LAFS weighs every location by a softmax of the confidences at this
            temperature, and `top_k` has no part.
        reach: above 0, that softmax also prefers locations near each edge: a weight falls to 1/e
            with every `reach` short sides of distance.
    """

    method: str = "lafs"
    top_k: int = 1
    constraint: str = "none"
    softness: float = 0.0
    reach: float = 0.0

    def __post_init__(self) -> None:
        if self.method not in METHODS or self.constraint not in CONSTRAINTS or self.top_k < 1:
            raise InputError(
                f"{self}: expected a method in {METHODS}, a constraint in {tuple(CONSTRAINTS)} "
                "and top_k of 1 or more"
            )
        if self.softness and not self.softness >= _LEAST_SOFTNESS:
            raise InputError(f"{self}: expected a softness of 0, or of {_LEAST_SOFTNESS} or more")
        if not self.reach >= 0:
            raise InputError(f"{self}: expected a reach of 0 or more")


def merge(locations: Locations, groups: Indices, merging: Merging) -> Array:
    """One (cx, cy, w, h, degrees) box for each group. Groups are numbered from 0, without gaps."""
    locations = locations.aligned(_typical_angles(locations, groups)[groups])
    weights = _weights(locations, groups, merging)

    def fuse(component: int, values: Array) -> Array:
        weight = weights[:, component]
        return np.bincount(groups, weight * values) / np.bincount(groups, weight)

    # Each distance starts at its own location. Edge positions along one angle can be mixed.
    radians = fuse(ANGLE, locations.geometry[:, ANGLE])
    if merging.method == "lafs":
        radians += _slopes_of_long_runs(locations, groups, radians)
    x, y = locations.points.T
    along, down = to_box_frame(x, y, radians[groups])
    if merging.reach and merging.softness:
        weights[:, :4] *= _nearness(locations, groups, along, down, merging.reach)
    top = fuse(TOP, down - locations.geometry[:, TOP])
    right = fuse(RIGHT, along + locations.geometry[:, RIGHT])
    bottom = fuse(BOTTOM, down + locations.geometry[:, BOTTOM])
    left = fuse(LEFT, along - locations.geometry[:, LEFT])
    centre = from_box_frame((left + right) / 2, (top + bottom) / 2, radians)
    sizes = np.maximum([right - left, bottom - top], 0)
    return np.column_stack([*centre, *sizes, np.degrees(radians)])


def _nearness(
    locations: Locations, groups: Indices, along: Array, down: Array, reach: float
) -> Array:
    """(N, 4): 1 for the location of each group that is nearest to each edge, else less."""
    top, right, bottom, left, _ = locations.geometry.T
    short = np.bincount(groups, np.minimum(top + bottom, left + right)) / np.bincount(groups)
    places = np.stack([-down, along, down, -along]) / (reach * short[groups] + 1e-9)
    outermost = np.full((4, len(short)), -np.inf)
    for side, own in zip(outermost, places, strict=True):
        np.maximum.at(side, groups, own)
    return np.exp(np.maximum(places - outermost[:, groups], -FARTHEST_REACH)).T


def _slopes_of_long_runs(locations: Locations, groups: Indices, radians: Array) -> Array:
    """The turn that lays each long group's box along its locations' centre line; 0 for the rest.

    Half a degree, which no location can see, is a whole height at the end of a page's line.
    """
    counts = np.bincount(groups)

    def mean(values: Array, members: Indices | slice = slice(None)) -> Array:
        return np.bincount(groups[members], values, len(counts)) / counts

    top, right, bottom, left, _ = locations.geometry.T
    width, height = mean(left + right), mean(top + bottom)
    spread = sum(mean(values**2) - mean(values) ** 2 for values in locations.points.T)
    # Points spread evenly over a length have a twelfth of its square as their variance.
    is_long = 12 * spread > (_LONG_RUN * np.minimum(width, height)) ** 2
    is_long &= np.maximum(width, height) > 2 * np.minimum(width, height)
    if not is_long.any():
        return np.zeros(len(counts))
    members = np.flatnonzero(is_long[groups])
    own = groups[members]
    x, y = locations.points[members].T
    along, down = to_box_frame(x, y, radians[own])
    run, rise = np.where(
        (width > height)[own],
        [along, (top - bottom)[members] / 2 - down],
        [down, (right - left)[members] / 2 + along],
    )
    run -= mean(run, members)[own]
    return np.arctan2(mean(run * rise, members), mean(run**2, members))


def _typical_angles(locations: Locations, groups: Indices) -> Array:
    # Encodings of one box lie quarter turns apart, so four times the angle is the same for all.
    # This only chooses among them, so float32 will do, whose sines are several times faster.
    fourfold = 4 * locations.geometry[:, ANGLE].astype(np.float32)
    sin, cos = (np.bincount(groups, part(fourfold)) for part in (np.sin, np.cos))
    return np.arctan2(sin, cos) / 4


def _weights(locations: Locations, groups: Indices, merging: Merging) -> Array:
    scores = locations.scores[:, None]
    if merging.method == "mean":
        return np.repeat(scores, 5, axis=1)
    if merging.method == "single":
        return np.repeat(_is_top(scores, groups, 1), 5, axis=1)
    confidence = np.maximum(locations.confidence, 1e-6)
    for side in CONSTRAINTS[merging.constraint]:
        far = locations.geometry[:, side] > locations.geometry[:, (side + 2) % 4]
        confidence[far, side] *= 1e-7
    if merging.softness:
        return np.exp(confidence / merging.softness)
    return confidence * _is_top(confidence, groups, merging.top_k)


def _is_top(values: Array, groups: Indices, count: int) -> Array:
    """1 where a value in [0, 1] is among its group's `count` largest in its column, else 0."""
    order = np.argsort(2.0 * groups - np.ascontiguousarray(values.T), axis=1)
    _, rank = expand_runs(np.bincount(groups))
    chosen = np.zeros(values.shape)
    chosen[order[:, rank < count].T, np.arange(values.shape[1])] = 1
    return chosen
