"""Which way text reads, through the full circle.

Directions are complex numbers here, with angles counter-clockwise on screen.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..detections import Detections
from ..geometry.boxes import Array, Indices, turn_quarters
from ..geometry.outlines import edges, is_bent
from .grouping import Groups

# In logits: what it takes to believe that text is upside down.
_UPRIGHT = 1.0
# Lines are alongside each other within one of this many parts of a half turn.
_SECTORS = 8
# What the mean axis of all text counts for a square box, beside its own.
_CONFORMITY = 1.0
# A word that is this sure to lie across a line is not on it.
_CROSSWISE = -0.7


def text_axes(heading: Array) -> Array:
    """The radians, up to a half turn, that the text runs along at each location."""
    return np.arctan2(heading[:, 1], heading[:, 0]) / 2


def face_the_text(found: Detections, groups: Groups, points: Array, heading: Array) -> Detections:
    """Turn each box and outline so that its first edge runs the way that it reads.

    Args:
        points, heading: of the locations that `groups` refers to; the four channels of the latter.
    """
    axes = groups.means(heading[:, :2]) @ (1, 1j)
    # A lone digit could lie either way, so the squarer a box, the more it follows the rest.
    sides = found.rotated_boxes[:, 2:4]
    squareness = sides.min(axis=1) / np.maximum(sides.max(axis=1), 1)
    axes += _CONFORMITY * squareness * np.average(axes, weights=np.bincount(groups.owners))
    found = _turned_toward(found, np.sqrt(axes))
    owners, ways = groups.owners, heading[groups.members, 2:] @ (1, 1j)
    forward = _tangents(found, owners, points[groups.members])
    evidence, mean_forward = _means(ways * forward.conj(), owners), _means(forward, owners)
    # Lines that run alongside each other vote as one, as those of a page should.
    sectors = np.round(np.angle(mean_forward) / np.pi * _SECTORS).astype(np.intp) % _SECTORS
    consensus = _means(ways, sectors[owners])[sectors]
    backward = (evidence + (consensus + _UPRIGHT) * mean_forward.conj()).real < 0
    return _turned_toward(found, np.where(backward, -1, 1) * _own_directions(found))


def follow_lines(found: Detections, line_of: Indices, axes: Array, offset: Array) -> Detections:
    """Turn words the way of their lines, so that even a lone digit lies right, and number those.

    Args:
        found: words and lines together, with the lines moved by `offset`.
        line_of: the index of each one's line, or -1.
        axes: (N, 2): each one's own mean of those two channels.
    """
    ways, on_line = _own_directions(found), np.flatnonzero(line_of >= 0)
    tangents = _tangents(found, line_of[on_line], found.rotated_boxes[on_line, :2] + offset)
    along = (axes[on_line] @ (1, 1j) * tangents.conj() ** 2).real > _CROSSWISE
    on_line = on_line[along]
    ways[on_line] = tangents[along]
    numbers = np.arange(len(found))
    numbers[on_line] = line_of[on_line]
    return replace(_turned_toward(found, ways), line_numbers=numbers)


def _turned_toward(found: Detections, ways: Array) -> Detections:
    """By quarter turns, or by a half turn where the text bends."""
    turns, bent = np.angle(ways * _own_directions(found).conj()) / np.pi, is_bent(found.curves)
    quarters = np.where(bent, 2 * np.round(turns), np.round(2 * turns))
    boxes, curves = turn_quarters(found.rotated_boxes, quarters), found.curves.copy()
    boxes[:, 4] = 180 - (180 - boxes[:, 4]) % 360
    for n in np.flatnonzero(bent & (quarters != 0)):
        curves[n] = np.roll(curves[n], len(curves[n]) // 2, axis=0)
    return replace(found, rotated_boxes=boxes, curves=curves, directed=True)


def _own_directions(found: Detections) -> Array:
    """That of each first edge; where the text bends, that of its middle."""
    ways = np.exp(1j * np.radians(found.angles))
    for n in np.flatnonzero(is_bent(found.curves)):
        steps = _stretches(found.curves[n])[1]
        ways[n] = steps[len(steps) // 2]
    return ways


def _tangents(found: Detections, owners: Indices, points: Array) -> Array:
    """The direction of each point's owner, where it passes that point."""
    ways = _own_directions(found)[owners]
    for n in np.flatnonzero(is_bent(found.curves)):
        (middles, steps), own = _stretches(found.curves[n]), owners == n
        ways[own] = steps[np.abs((points[own] @ (1, -1j))[:, None] - middles).argmin(axis=1)]
    return ways


def _stretches(outline: Array) -> tuple[Array, Array]:
    """The middle and the direction of each stretch of an outline's centre line."""
    spine = np.mean(edges(outline), axis=0) @ (1, -1j)
    return (spine[1:] + spine[:-1]) / 2, np.exp(1j * np.angle(np.diff(spine)))


def _means(vectors: NDArray[Any], owners: Indices) -> NDArray[Any]:
    x, y = (np.bincount(owners, each) for each in (vectors.real, vectors.imag))
    return (x + 1j * y) / np.maximum(np.bincount(owners), 1)
