"""Which way a line runs, and in what order its words come."""

import numpy as np
from numpy.typing import NDArray

from ..geometry.boxes import Array, Indices, from_box_frame, to_box_frame, turn_quarters

Vectors = NDArray[np.complexfloating]

# With no direction given, text within this many degrees of vertical reads downward.
_VERTICAL = 4
# Words that turn further than this from their line's direction go round a circle.
_ROUND = 75


def follow_lines(boxes: Array, line_of: Indices) -> Array:
    """Undirected boxes, with any that lie across their line turned along it."""
    centres = boxes[:, 0] - 1j * boxes[:, 1]
    offsets = centres - (_sums(line_of, centres) / np.bincount(line_of))[line_of]
    doubled = _sums(line_of, offsets**2 + _runs(boxes) ** 2 / 12)[line_of]
    across = np.cos(np.radians(2 * boxes[:, 4]) - np.angle(doubled)) < -0.5
    across &= boxes[:, 2] < np.sqrt(np.abs(doubled)) / 2
    return turn_quarters(boxes, np.where(boxes[:, 4] > 0, -1, 1) * across)


def line_boxes(boxes: Array, line_of: Indices, directed: bool) -> tuple[Array, Array]:
    """A box for each line, as high as its words are on average, and each word's place along it."""
    runs = _runs(boxes)
    radians: Array
    if directed:
        radians = np.angle(_sums(line_of, runs))
    else:
        radians = np.angle(_sums(line_of, runs**2)) / 2
        radians[radians > np.radians(90 - _VERTICAL)] -= np.pi
    along, down = to_box_frame(boxes[:, 0], boxes[:, 1], radians[line_of])
    start, end = np.full(len(radians), np.inf), np.full(len(radians), -np.inf)
    np.minimum.at(start, line_of, along - boxes[:, 2] / 2)
    np.maximum.at(end, line_of, along + boxes[:, 2] / 2)
    weights = boxes[:, 2] + 1e-9
    middle, height = (
        np.bincount(line_of, weights * values) / np.bincount(line_of, weights)
        for values in (down, boxes[:, 3])
    )
    x, y = from_box_frame((start + end) / 2, middle, radians)
    if directed:
        along = _round_circles(along, np.angle(runs * np.exp(-1j * radians[line_of])), line_of)
    return np.column_stack([x, y, end - start, height, np.degrees(radians)]), along


def _round_circles(along: Array, turns: Array, line_of: Indices) -> Array:
    """Past a half circle, as on a seal, words double back. How far each has turned orders them."""
    places = along.copy()
    for line in np.unique(line_of[np.abs(turns) > np.radians(_ROUND)]):
        words = line_of == line
        if words.sum() > 2:
            sense = np.cov(along[words], np.sin(turns[words]))[0, 1]
            places[words] = turns[words] * np.sign(sense)
    return places


def _runs(boxes: Array) -> Vectors:
    """Each box's width as a complex number, so that squaring doubles its angle."""
    return np.asarray(boxes[:, 2] * np.exp(1j * np.radians(boxes[:, 4])))


def _sums(groups: Indices, values: Vectors) -> Vectors:
    return np.bincount(groups, values.real) + 1j * np.bincount(groups, values.imag)
