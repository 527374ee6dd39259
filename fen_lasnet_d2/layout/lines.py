"""Grouping words into lines by where they lie."""

import numpy as np

from ..formats.ink import linked_groups
from ..geometry.boxes import Array, Indices, Mask, to_box_frame, turn_quarters
from ..geometry.overlap import nearby_pairs

# In heights of the taller word.
_WIDEST_SPACE = 1.2
_MOST_OFFSET = 0.45
_MOST_HEIGHT_RATIO = 2.2
_MOST_TURN = 20

# A gap is a gutter when it is this wide, has this much text on each side, and recurs in such rows.
_NARROWEST_GUTTER = 0.4
_LEAST_BESIDE_GUTTER = 7
_LEAST_GUTTER_ROWS = 5


def find_lines(boxes: Array, directed: bool) -> tuple[Array, Indices]:
    """The boxes, and a line number for each, from 0 in no order.

    Args:
        boxes: (N, 5), with each width along its text.
        directed: if not, narrow words such as "I" are turned to follow their line.
    """
    reach = boxes + np.outer(boxes[:, 3], (0, 0, 2 * _WIDEST_SPACE, 0, 0))
    first, second = nearby_pairs(reach, boxes)
    first, second = first[first != second], second[first != second]
    # The taller of two words sets their reach, so a pair may have been found from one side only.
    first, second = np.append(first, second), np.append(second, first)
    if not directed:
        boxes = _with_narrow_words_turned(boxes, first, second)
    before, after = _links(boxes, first, second)
    joined = ~_crosses_gutter(boxes, before, after)
    return boxes, linked_groups(len(boxes), before[joined], after[joined])


def _with_narrow_words_turned(boxes: Array, first: Indices, second: Indices) -> Array:
    """A word that is no longer than its neighbour is tall may be lying the wrong way."""
    crosswise = np.round((boxes[first, 4] - boxes[second, 4]) / 90) % 2 == 1
    own, second = boxes[first[crosswise]], second[crosswise]
    lengths = boxes[second, 2]
    turned = turn_quarters(boxes, np.where(boxes[:, 4] > 0, -1, 1))
    doubtful = (lengths < 1.5 * own[:, 3]) & (own[:, 2] > 1.3 * lengths)
    wrong = second[doubtful & np.isfinite(_distance(own, turned[second])[0])]
    boxes = boxes.copy()
    boxes[wrong] = turned[wrong]
    return boxes


def _links(boxes: Array, first: Indices, second: Indices) -> tuple[Indices, Indices]:
    """Pairs of words that are each other's nearest, with the second ahead of the first."""
    distance, ahead = _distance(boxes[first], boxes[second])
    nearest_first = np.argsort(distance, kind="stable")[: np.isfinite(distance).sum()]
    sides, chosen = np.unique((2 * first + ahead)[nearest_first], return_index=True)
    nearest = np.full((len(boxes), 2), -1)
    nearest.flat[sides] = second[nearest_first[chosen]]
    word, neighbour = sides // 2, nearest.flat[sides]
    mutual = (nearest[neighbour] == word[:, None]).any(axis=1)
    # Two words that point at each other, or away, are both behind or both ahead.
    once = (sides % 2 == 1) | (nearest[neighbour, 1] != word)
    return word[mutual & once], neighbour[mutual & once]


def _distance(own: Array, other: Array) -> tuple[Array, Mask]:
    """How far each neighbour is (infinite if off the line), and whether it lies ahead."""
    turn = (other[:, 4] - own[:, 4] + 90) % 180 - 90
    # The longer word knows the line's direction better.
    degrees = own[:, 4] + turn * other[:, 2] / np.maximum(own[:, 2] + other[:, 2], 1e-9)
    dx, dy = (other[:, :2] - own[:, :2]).T
    along, down = to_box_frame(dx, dy, np.radians(degrees))
    gap = np.abs(along) - (own[:, 2] + other[:, 2]) / 2
    tall, low = np.maximum(own[:, 3], other[:, 3]), np.minimum(own[:, 3], other[:, 3])
    fits = (gap < _WIDEST_SPACE * tall) & (np.abs(down) < _MOST_OFFSET * tall)
    fits &= (tall < _MOST_HEIGHT_RATIO * low) & (np.abs(turn) < _MOST_TURN)
    return np.where(fits, gap + np.abs(down), np.inf), along > 0


def _crosses_gutter(boxes: Array, before: Indices, after: Indices) -> Mask:
    """Which links join two columns whose gutter is no wider than a space may be."""
    heights = np.maximum(boxes[before, 3], boxes[after, 3])
    dx, dy = (boxes[after, :2] - boxes[before, :2]).T
    along, _ = to_box_frame(dx, dy, np.radians(boxes[after, 4]))
    gaps = along - (boxes[before, 2] + boxes[after, 2]) / 2
    line_of = linked_groups(len(boxes), before, after)[before]
    others = np.bincount(line_of)[line_of] - 1
    usual = (np.bincount(line_of, gaps)[line_of] - gaps) / np.maximum(others, 1)
    wide = (gaps > _NARROWEST_GUTTER * heights) & (gaps > 1.4 * usual)
    if wide.sum() < _LEAST_GUTTER_ROWS:
        return np.zeros(len(before), bool)

    piece_of = linked_groups(len(boxes), before[~wide], after[~wide])
    lengths = np.bincount(piece_of, boxes[:, 2])[piece_of]
    long = np.minimum(lengths[before], lengths[after]) > _LEAST_BESIDE_GUTTER * heights
    links, rows = np.flatnonzero(wide), long[wide]
    # A thin upright probe at the start of each later word meets those of the rows around it.
    probes = boxes[after[links]]
    radians, half = np.radians(probes[:, 4]), probes[:, 2] / 2
    probes[:, :2] -= np.column_stack([half * np.cos(radians), -half * np.sin(radians)])
    probes[:, 2:4] = np.outer(heights[links], (0.3, 6))
    one, other = nearby_pairs(probes, probes)
    dx, dy = (probes[other, :2] - probes[one, :2]).T
    aligned = np.abs(to_box_frame(dx, dy, radians[one])[0]) < probes[one, 2]
    stack_of = linked_groups(len(links), one[aligned], other[aligned])
    crosses = np.zeros(len(before), bool)
    crosses[links] = np.bincount(stack_of, rows)[stack_of] >= _LEAST_GUTTER_ROWS
    return crosses
