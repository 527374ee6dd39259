"""Line labels from word labels, so that the word-level sets teach lines too.

The rule is its own, and not that of `layout`: tuning reading order must not change what is learnt.
"""

import numpy as np
import shapely

from ..geometry.boxes import Array, Indices, Mask, boxes_to_quads, enclosing_boxes, turn_quarters
from .ribbons import DONT_CARE, Ribbons

# The gap and the sideways offset in heights, the ratio of the heights, and the turn in degrees.
_SURE = np.array([0.8, 0.35, 1.6, 35])
_POSSIBLE = np.array([1.4, 0.5, 2.5, 50])
# A line this much taller than its tallest word is bent.
_MOST_BULGE = 1.35


def join_words(words: Ribbons) -> Ribbons:
    """A line is don't-care if any of its words is, or if people might end it elsewhere."""
    if not (chains := words.chains()):
        return words
    heads, tails = (words.take(np.array([chain[end] for chain in chains])) for end in (0, -1))
    following: dict[int, int] = {}
    preceding: dict[int, int] = {}
    doubtful = heads.classes == DONT_CARE
    for word, successor, sure in zip(*_successors(heads, tails), strict=True):
        if word not in following and successor not in preceding:
            following[word], preceding[successor] = successor, word
            doubtful[word] |= not sure

    lines, left = [], set(range(len(chains)))
    # Words that form a ring have no first one, and come last.
    for word in sorted(left, key=lambda word: word in preceding):
        members = []
        while word in left:
            left.remove(word)
            members.append(word)
            word = following.get(word, -1)
        if members:
            line = _line(words.take(np.concatenate([chains[n] for n in members])))
            lines.append(line.as_dont_care() if doubtful[members].any() else line)
    return Ribbons.join(lines)


def _successors(heads: Ribbons, tails: Ribbons) -> tuple[Indices, Indices, Mask]:
    """Words, the words that may come next, and whether they surely do; the closest first."""
    (starts, onward), (last_starts, steps) = heads.centre_lines(), tails.centre_lines()
    ends, own_heights = last_starts + steps, tails.sides()[1]
    reach = 2 * _POSSIBLE[0] * own_heights
    word, other = shapely.STRtree(shapely.points(starts)).query(
        shapely.points(ends), "dwithin", reach
    )
    ahead, then = _unit(_complex(steps))[word], _unit(_complex(onward))[other]
    low, tall = np.sort([own_heights[word], heads.sides()[1][other]], axis=0) + 1e-6
    gap = _complex(starts[other] - ends[word]) * _unit(ahead + then).conj() / tall
    turn = np.abs(np.angle(then * ahead.conj(), deg=True))
    misfit = np.column_stack([np.abs(gap.real), np.abs(gap.imag), tall / low, turn])
    is_ahead = (_complex(starts[other] - last_starts[word]) * ahead.conj()).real > 0
    pairs = np.flatnonzero((misfit < _POSSIBLE).all(axis=1) & is_ahead & (word != other))
    pairs = pairs[np.argsort(np.abs(gap[pairs]))]
    return word[pairs], other[pairs], np.all(misfit[pairs] < _SURE, axis=1)


def _line(words: Ribbons) -> Ribbons:
    quads = words.quads
    if words.owners[0] != words.owners[-1]:
        box = enclosing_boxes([quads.reshape(-1, 2)])
        degrees = -np.angle(_complex(words.centre_lines()[1]).sum(), deg=True)
        box = turn_quarters(box, np.round((degrees - box[:, 4]) / 90))
        if box[0, 3] < _MOST_BULGE * words.sides()[1].max():
            quads = boxes_to_quads(box)
        else:  # Neighbours meet in the middle of the gap between them.
            joints = (quads[:-1, [1, 2]] + quads[1:, [0, 3]]) / 2
            quads = quads.copy()
            quads[:-1, [1, 2]] = quads[1:, [0, 3]] = joints
    same = np.zeros(len(quads), np.intp)
    return Ribbons(quads, same, words.classes[same], np.full(len(quads), words.directed.all()))


def _complex(vectors: Array) -> Array:
    return vectors[:, 0] + 1j * vectors[:, 1]


def _unit(vectors: Array) -> Array:
    return vectors / np.maximum(np.abs(vectors), 1e-9)


def both_levels(text: Ribbons, level: str) -> list[Ribbons]:
    """The words and the lines, from labels at one level. Lines say nothing of their words."""
    return [text.as_dont_care(), text] if level == "lines" else [text, join_words(text)]
