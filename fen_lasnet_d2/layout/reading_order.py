"""Putting lines in the order that a reader takes them: prose by column, and the rest by row."""

import numpy as np

from ..geometry.boxes import Array, Indices
from .blocks import Block, level, level_part, members
from .columns import split_columns

# In heights of a usual line.
_ROW_SPREAD = 0.6
_UPRIGHT = 3
_MOST_LINES_IN_A_CELL = 4


def order_lines(boxes: Array, right_to_left: bool = False) -> Indices:
    """The indices that sort (N, 5) boxes of lines, whose widths run the way that they read."""
    ordered: list[Indices] = []
    pending: list[Block | Indices] = [level(boxes, right_to_left)]
    while pending:
        block = pending.pop()
        if not isinstance(block, Block):
            ordered.append(block)
            continue
        for part, is_sorted in reversed(_parts(block)):
            if is_sorted or len(part) == 1:
                pending.append(block.lines[part])
            else:
                pending.append(level_part(boxes, block[part], right_to_left))
    return np.concatenate(ordered)


def _parts(block: Block) -> list[tuple[Indices, bool]]:
    """Indices into the block for each part, with whether it is in order. If not, it is smaller."""
    for split in (_split_off_notes, split_columns):
        if len(parts := split(block)) > 1:
            return [(part, False) for part in parts]
    bands = block.bands
    order = np.lexsort((block.left, bands))
    starts = np.flatnonzero(np.diff(bands[order], prepend=-1))
    middles = block.middle[order]
    spreads = np.maximum.reduceat(middles, starts) - np.minimum.reduceat(middles, starts)
    is_row = spreads < _ROW_SPREAD * np.minimum.reduceat(block.depth[order], starts)
    if len(starts) == 1 and not is_row[0]:
        return _untangled(block)
    cuts = np.flatnonzero(~(is_row & np.append(False, is_row[:-1])))
    return list(zip(np.split(order, starts[cuts[1:]]), is_row[cuts], strict=True))


def _split_off_notes(block: Block) -> list[Indices]:
    """Text that runs up a margin belongs to no row."""
    upright = block.depth > _UPRIGHT * np.maximum(block.right - block.left, block.height)
    is_note = np.bincount(block.strips, ~upright) == 0
    return members(np.cumsum(np.append(False, is_note[1:] | is_note[:-1]))[block.strips])


def _untangled(band: Block) -> list[tuple[Indices, bool]]:
    """The parts of several rows that no clear space runs between."""
    strips = band.strips
    if strips.any() and np.bincount(strips).max() <= _MOST_LINES_IN_A_CELL:
        return [(cell, False) for cell in members(strips)]
    rows, row, row_start = np.zeros(len(band), int), 0, -np.inf
    for line in np.argsort(band.middle, kind="stable").tolist():
        if band.middle[line] - row_start > _ROW_SPREAD * band.height:
            row, row_start = row + 1, band.middle[line]
        rows[line] = row
    return [(np.lexsort((band.left, rows)), True)]
