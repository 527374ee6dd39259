"""Grouping words into lines."""

import numpy as np

from ..geometry.boxes import Array, Indices, to_box_frame, turn_quarters
from ..geometry.overlap import nearby_pairs

# In heights of the taller word.
_WIDEST_SPACE = 1.2
_MOST_OFFSET = 0.45
_MOST_HEIGHT_RATIO = 2.2
_MOST_TURN = 20


def group_into_lines(boxes: Array) -> tuple[Array, list[list[int]]]:
    """The boxes, with narrow words such as "I" turned to follow their line, and each line's words.

    Args:
        boxes: (N, 5), with each width along its text.
    """
    reach = boxes + np.outer(boxes[:, 3], (0, 0, 2 * _WIDEST_SPACE * _MOST_HEIGHT_RATIO, 0, 0))
    first, second = nearby_pairs(reach, boxes)
    first, second = first[first != second], second[first != second]

    # A word that is no longer than its neighbour is tall may be lying the wrong way.
    own, other = boxes[first], boxes[second]
    crosswise = np.round((own[:, 4] - other[:, 4]) / 90) % 2 == 1
    doubtful = crosswise & (other[:, 2] < 1.5 * own[:, 3]) & (own[:, 2] > 1.3 * other[:, 2])
    if doubtful.any():
        quarters = np.where(boxes[:, 4] > 0, -1, 1)
        turned = turn_quarters(boxes, quarters)
        wrong = second[doubtful & np.isfinite(_distance(own, turned[second])[0])]
        boxes = boxes.copy()
        boxes[wrong] = turned[wrong]

    distance, ahead = _distance(boxes[first], boxes[second])
    nearest: dict[tuple[int, bool], int] = {}
    for pair in np.argsort(distance)[: np.isfinite(distance).sum()]:
        nearest.setdefault((int(first[pair]), bool(ahead[pair])), int(second[pair]))
    choices = {(word, neighbour) for (word, _), neighbour in nearest.items()}
    return boxes, _chains(len(boxes), [pair for pair in choices if pair[::-1] in choices])


def _distance(own: Array, other: Array) -> tuple[Array, Indices]:
    """How far each neighbour is (infinite if off the line), and whether it lies ahead."""
    turn = (other[:, 4] - own[:, 4] + 90) % 180 - 90
    # The longer word knows the line's direction better.
    degrees = own[:, 4] + turn * other[:, 2] / (own[:, 2] + other[:, 2])
    dx, dy = (other[:, :2] - own[:, :2]).T
    along, down = to_box_frame(dx, dy, np.radians(degrees))
    gap = np.abs(along) - (own[:, 2] + other[:, 2]) / 2
    tall, low = np.maximum(own[:, 3], other[:, 3]), np.minimum(own[:, 3], other[:, 3])
    fits = (gap < _WIDEST_SPACE * tall) & (np.abs(down) < _MOST_OFFSET * tall)
    fits &= (tall < _MOST_HEIGHT_RATIO * low) & (np.abs(turn) < _MOST_TURN)
    return np.where(fits, gap + np.abs(down), np.inf), (along > 0).astype(int)


def _chains(count: int, links: list[tuple[int, int]]) -> list[list[int]]:
    neighbours: list[list[int]] = [[] for _ in range(count)]
    for word, neighbour in links:
        neighbours[word].append(neighbour)
    chains, seen = [], set()
    for start in range(count):
        if start not in seen:
            seen.add(start)
            chain = [start]
            for word in chain:
                fresh = set(neighbours[word]) - seen
                chain += fresh
                seen |= fresh
            chains.append(chain)
    return chains
