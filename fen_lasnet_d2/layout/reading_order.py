"""Putting lines in the order that a reader takes them: down each column, from left to right."""

import bisect
import cmath
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..geometry.boxes import Array

# Narrower than this many line heights, a stack of lines is a table's column, read row by row.
_NARROWEST_COLUMN = 6


class _Line(NamedTuple):
    """Points are complex numbers, x + iy, so that turning one is a multiplication."""

    words: list[int]
    start: complex
    end: complex
    height: float


class _Placed(NamedTuple):
    """A line as seen with its block turned level."""

    left: float
    right: float
    top: float
    bottom: float
    line: _Line


Span = tuple[float, float]


def reading_order(boxes: Array, lines: Iterable[list[int]]) -> list[list[int]]:
    """The same lines in order, each with its words in order. Columns are cut apart, then rows."""
    centres = (boxes[:, 0] + 1j * boxes[:, 1]).tolist()
    runs = [cmath.rect(width, -math.radians(degrees)) for width, degrees in boxes[:, 2::2].tolist()]
    heights = boxes[:, 3].tolist()

    def measure(words: list[int]) -> _Line:
        direction = _direction(runs[word] for word in words)
        words = sorted(words, key=lambda word: (centres[word] / direction).real)
        start = centres[words[0]] - abs(runs[words[0]]) / 2 * direction
        end = centres[words[-1]] + abs(runs[words[-1]]) / 2 * direction
        return _Line(words, start, end, sum(heights[word] for word in words) / len(words))

    ordered, pending = [], [[measure(words) for words in lines]]
    while pending:
        block = pending.pop()
        if len(block) > 1:
            pending += ([each.line for each in part] for part in reversed(_cut(_level(block))))
        else:
            ordered += [line.words for line in block]
    return ordered


def _direction(runs: Iterable[complex]) -> complex:
    """The mean direction, by length, of runs that may point either way."""
    doubled = sum(run * run / (abs(run) or 1) for run in runs)
    # Text that is all but vertical reads downward.
    return 1j if abs(cmath.phase(doubled)) > 3.0 else cmath.rect(1, cmath.phase(doubled) / 2)


def _level(block: Sequence[_Line]) -> list[_Placed]:
    runs = [line.end - line.start for line in block]
    # A few lines that run across the rest, such as a margin note, must not tilt the block.
    mean = _direction(runs)
    direction = _direction(
        [run for run in runs if abs((run / mean).imag) <= 0.2 * abs(run)] or runs
    )
    placed = []
    for line in block:
        start, end = line.start / direction, line.end / direction
        (left, right), (top, bottom) = (
            sorted((start.real, end.real)),
            sorted((start.imag, end.imag)),
        )
        placed.append(_Placed(left, right, top - line.height / 4, bottom + line.height / 4, line))
    return placed


def _cut(block: list[_Placed]) -> list[list[_Placed]]:
    """Two or more parts, in order."""
    height = sorted(each.line.height for each in block)[len(block) // 2]
    rows = _separate(block, [(each.top, each.bottom) for each in block])

    def are_columns(spans: list[Span]) -> bool:
        return len(spans) > 1 and all(
            end - start > _NARROWEST_COLUMN * height for start, end in spans
        )

    across = [(each.left, each.right) for each in block]
    if len(rows) == 1 or are_columns(_union(across)):
        columns = _separate(block, across)
        if len(columns) > 1:
            return columns
        return [[each] for each in sorted(block, key=lambda each: each.top + each.bottom)]

    # Rows that share a gutter stay together, to be cut into columns next.
    parts: list[list[_Placed]] = []
    spans: list[Span] = []
    for row in rows:
        own = _union([(each.left, each.right) for each in row])
        joined = _union(spans + own)
        # Within columns, a row may have more gaps of its own, as a table's does.
        fewest = len(spans) if are_columns(spans) else max(len(spans), len(own))
        if parts and are_columns(joined) and len(joined) >= fewest:
            parts[-1] += row
            spans = joined
        else:
            parts.append(list(row))
            spans = own
    return parts if len(parts) > 1 else rows


def _union(spans: list[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(joined[-1][1], end)
        else:
            joined.append((start, end))
    return joined


def _separate(block: list[_Placed], spans: list[Span]) -> list[list[_Placed]]:
    """Group the lines by the gaps between their spans."""
    starts = [start for start, _ in _union(spans)]
    groups: list[list[_Placed]] = [[] for _ in starts]
    for each, (start, _) in zip(block, spans, strict=True):
        groups[bisect.bisect_right(starts, start) - 1].append(each)
    return groups
