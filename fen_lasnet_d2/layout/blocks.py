"""Some lines, as seen with their text turned level."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..geometry.boxes import Array, Indices, Mask, to_box_frame

# A block is turned when this share of its text runs within so many degrees of one direction.
_MAJORITY, _AGREEMENT = 0.55, 20
# Lines that agree this closely are parallel on the page, and differ only by perspective.
_PARALLEL = 8
_LEAST_LINES_FOR_PERSPECTIVE = 6
# Downward lines this many of their heights apart are separate signs, not a page.
_STANDING_APART = 2


@dataclass(frozen=True)
class Block:
    """Reading goes with rising `left` and `middle`, whichever way that is in the picture.

    Attributes:
        lines: which of the picture's lines these are.
        depth: how far each reaches from top to bottom. It is its height, unless it lies aslant.
        degrees: how far the picture was turned.
    """

    lines: Indices
    left: Array
    right: Array
    middle: Array
    depth: Array
    degrees: float

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, index: Mask | Indices) -> "Block":
        fields = self.left[index], self.right[index], self.middle[index], self.depth[index]
        return Block(self.lines[index], *fields, self.degrees)

    @cached_property
    def height(self) -> float:
        """Of a usual line. Every distance is judged by it."""
        return float(np.sort(self.depth)[len(self) // 2])

    @cached_property
    def bands(self) -> Indices:
        """Each line's band, from the top. Only clear space parts bands, and most are one row."""
        # A dash or a stop is too flat to reach the middle of its row.
        reach = np.maximum(self.depth, self.height) / 4
        return clusters(self.middle - reach, self.middle + reach)

    @cached_property
    def strips(self) -> Indices:
        """Each line's strip, from the left. Clear space from top to bottom parts strips."""
        return clusters(self.left, self.right)


def clusters(starts: Array, ends: Array) -> Indices:
    """Number overlapping spans alike, from 0 in rising order."""
    order = np.argsort(starts, kind="stable")
    fresh = starts[order][1:] > np.maximum.accumulate(ends[order])[:-1]
    numbers = np.zeros(len(order), int)
    numbers[order[1:]] = np.cumsum(fresh)
    return numbers


def members(groups: Indices) -> list[Indices]:
    """The indices in each group, for groups that are numbered from 0."""
    return np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1])


def level(boxes: Array, right_to_left: bool) -> Block:
    """All the lines, in the frame of most of their text, or upright if it disagrees."""
    return _turned(boxes, np.arange(len(boxes)), _main_direction(boxes) or 0.0, right_to_left)


def level_part(boxes: Array, part: Block, right_to_left: bool) -> Block:
    """A part may run its own way, as one sign among several does. A slight turn is only error."""
    degrees = _main_direction(boxes[part.lines])
    if degrees is None or abs((degrees - part.degrees + 180) % 360 - 180) < _PARALLEL / 2:
        return part
    return _turned(boxes, part.lines, degrees, right_to_left)


def _turned(boxes: Array, lines: Indices, degrees: float, right_to_left: bool) -> Block:
    own = boxes[lines]
    along, down = to_box_frame(own[:, 0], own[:, 1], np.radians([degrees]))
    turns = np.radians((own[:, 4] - degrees + 90) % 180 - 90)
    tilts = _perspective(own[:, 2], turns, down)
    down = down + tilts * (along - along.mean())
    cos, sin = np.abs(np.cos(turns - tilts)), np.abs(np.sin(turns - tilts))
    # A long line's small turn is mostly error, and would merge it with the rows beside it.
    depth = own[:, 3] * cos + own[:, 2] * sin * (sin > np.sin(np.radians(_PARALLEL / 2)))
    half = (own[:, 2] * cos + own[:, 3] * sin) / 2
    along = -along if right_to_left else along
    return Block(lines, along - half, along + half, down, depth, degrees)


def _main_direction(boxes: Array) -> float | None:
    lengths, degrees = boxes[:, 2] + 1e-9, boxes[:, 4]
    votes = np.bincount(np.round(degrees / 10).astype(int) % 36, lengths, 36)
    direction = 10.0 * np.argmax(2 * votes + np.roll(votes, 1) + np.roll(votes, -1))
    for reach in (_AGREEMENT, _PARALLEL):
        turns = (degrees - direction + 180) % 360 - 180
        near = np.abs(turns) <= reach
        if reach == _AGREEMENT and lengths[near].sum() < _MAJORITY * lengths.sum():
            return None
        if near.any():
            direction += np.average(turns[near], weights=lengths[near] ** 2)
    return None if _are_hanging_signs(boxes, direction) else float(direction)


def _are_hanging_signs(boxes: Array, degrees: float) -> bool:
    """Columns of a page, such as vertical CJK, go from the right. Signs go from the left."""
    if abs(degrees % 360 - 270) > _AGREEMENT or len(boxes) < 2:
        return False
    gaps = np.diff(np.sort(boxes[:, 0])) - boxes[:, 3].max()
    return bool(gaps.min() > _STANDING_APART * np.median(boxes[:, 3]))


def _perspective(lengths: Array, turns: Array, down: Array) -> Array:
    """The tilt of the rows at each line. On a photographed page they fan out from top to bottom."""
    parallel = np.abs(turns) < np.radians(_PARALLEL)
    if parallel.sum() < _LEAST_LINES_FOR_PERSPECTIVE:
        return np.zeros(len(turns))
    weights = parallel * lengths**2 + 1e-9
    offsets = down - np.average(down, weights=weights)
    # The lengths keep a single row, whose offsets are all but zero, from giving a steep fan.
    spread = weights @ (offsets**2 + (lengths / 20) ** 2) + 1e-9
    return np.asarray(offsets * ((weights * offsets) @ turns) / spread)
