"""Outlines for text that bends, traced through its locations' local centres and heights.

Points and directions on screen are complex numbers here.
"""

from typing import NamedTuple

import numpy as np
import shapely

from ..geometry.boxes import Array, Indices, Mask
from ..geometry.outlines import Curves, box_around, no_curves
from .lafs import Locations

# In heights: how far the centres must stray from a straight line for the text to be traced.
_LEAST_STRAY = 0.06
_LEAST_LENGTH = 1.2
_STEP = 0.6
# An outline that fills this much of its rectangle is not worth its corners.
_MOST_FILL = 0.85
_FEWEST_LOCATIONS = 8


class _Spine(NamedTuple):
    """What each location, or each station along a trace, says of the centre line."""

    centres: Array
    directions: Array  # of length 1, up to a half turn
    heights: Array
    ahead: Array  # the distance to the end that `directions` points at
    behind: Array


def follow_bends(locations: Locations, groups: Indices, boxes: Array) -> tuple[Array, Curves]:
    """Give each group that bends an outline, and the box around that in place of its merged one."""
    top, ahead, bottom, behind, radians = locations.geometry.T
    directions = np.exp(-1j * radians.astype(np.float32))
    points = locations.points[:, 0] + 1j * locations.points[:, 1]
    spine = _Spine(
        points + 0.5j * directions * (bottom - top), directions, top + bottom, ahead, behind
    )
    boxes, curves = boxes.copy(), no_curves(len(boxes))
    members = np.flatnonzero(_strays(spine, groups)[groups])
    members = members[np.argsort(groups[members], kind="stable")]
    for own in np.split(members, np.flatnonzero(np.diff(groups[members], prepend=-1)))[1:]:
        outline = _outline(_Spine(*(field[own] for field in spine)))
        box, shape = box_around(outline), shapely.Polygon(outline)
        if len(outline) > 4 and shape.is_valid and shape.area < _MOST_FILL * box[2] * box[3]:
            boxes[groups[own[0]]], curves[groups[own[0]]] = box, outline
    return boxes, curves


def _strays(spine: _Spine, groups: Indices) -> Mask:
    counts = np.bincount(groups)

    def mean(values: Array) -> Array:
        return np.bincount(groups, values) / counts

    x, y = (each - mean(each)[groups] for each in (spine.centres.real, spine.centres.imag))
    xx, yy, xy = mean(x * x), mean(y * y), mean(x * y)
    # The variances along and across the line that fits best.
    along, across = ((xx + yy + sign * np.hypot(xx - yy, 2 * xy)) / 2 for sign in (1, -1))
    heights = mean(spine.heights)
    is_long = (12 * along > (_LEAST_LENGTH * heights) ** 2) & (counts >= _FEWEST_LOCATIONS)
    # Noise scatters the centres too, but only a bend also turns the locations enough to explain it.
    doubled = spine.directions**2
    turning = (1 - np.hypot(mean(doubled.real), mean(doubled.imag))) / 2
    least = (_LEAST_STRAY * heights) ** 2
    return is_long & (across > least) & (turning * along > 2 * least)


def _outline(spine: _Spine) -> Array:
    """Walk from the middle to both ends."""
    unseen = np.ones(len(spine.centres), bool)
    middle = int(np.abs(spine.centres - spine.centres.mean()).argmin())
    start = spine.centres[middle], spine.directions[middle], float(np.median(spine.heights))
    onward = _walk(spine, unseen, *start)
    back = _walk(spine, unseen, start[0], -start[1], start[2])
    stations = [(centre, -way, height) for centre, way, height in back[:0:-1]] + onward
    centres, directions, heights = map(np.array, zip(*stations, strict=True))
    rungs = 0.5j * directions * heights
    outline = np.concatenate([centres - rungs, (centres + rungs)[::-1]])
    return np.column_stack([outline.real, outline.imag])


def _walk(
    spine: _Spine, unseen: Mask, place: complex, direction: complex, height: float
) -> list[tuple[complex, complex, float]]:
    """The centre, direction and height at each step, and last at the text's end."""
    stations: list[tuple[complex, complex, float]] = []
    while True:
        offsets = (spine.centres - place) * np.conj(direction) / height
        near = np.flatnonzero(np.abs(offsets) < 1.5 * _STEP)
        if not len(near):
            return [*stations, (place, direction, height)]
        weights = np.exp(-2 * (offsets[near].real / _STEP) ** 2)
        weights /= weights.sum()
        agree = (spine.directions[near] * np.conj(direction)).real > 0
        ways = np.where(agree, 1, -1) * spine.directions[near]
        # The mean moves only sideways, or it would drag the walk back near an end.
        place += 1j * direction * height * (weights @ offsets[near].imag)
        beyond = unseen[near] & (offsets[near].real > _STEP)
        unseen[near[(offsets[near].real >= 0) & ~beyond]] = False
        direction, height = np.exp(1j * np.angle(weights @ ways)), weights @ spine.heights[near]
        stations.append((place, direction, height))
        if not beyond.any():
            rest = np.where(agree, spine.ahead[near], spine.behind[near])
            weights = np.exp(2 * offsets[near].real)
            end = weights @ (spine.centres[near] + ways * rest) / weights.sum()
            length = max(((end - place) * np.conj(direction)).real, 0.1 * height)
            return [*stations, (place + length * direction, direction, height)]
        place += _STEP * height * direction
