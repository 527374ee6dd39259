"""Telling columns of prose, which are read one after another, from a table's, which are not."""

from itertools import pairwise

import numpy as np

from ..geometry.boxes import Array, Indices, Mask
from .blocks import Block, clusters, members

# In heights of a usual line.
_SHORTEST_PROSE = 11
_NARROWEST_COLUMN = 6
_SET_OFF = 1.6
_SAME_ROW = 0.2

# A line of prose is full if it takes this share of its column.
_FULL = 0.8
_MOST_GUTTERS_TRIED = 6


def split_columns(block: Block) -> list[Indices]:
    """The block's parts in order: each column, and what is above and below. One if it has none."""
    bands = block.bands
    part_of, first_band = np.zeros(len(block), int), np.zeros(len(block), int)
    taken = np.zeros(bands.max() + 1, bool)
    for run in sorted(_runs_with_a_gutter(block), key=len, reverse=True):
        if not taken[bands[run]].any() and (columns := _columns(block[run])).any():
            taken[bands[run]] = True
            part_of[run], first_band[run] = columns, bands[run].min()
    # The bands between two sets of columns stay together.
    starts = np.flatnonzero(~taken & np.append(True, taken[:-1]))
    rest = ~taken[bands]
    first_band[rest] = starts[np.searchsorted(starts, bands[rest], side="right") - 1]
    return members(np.unique(first_band * len(block) + part_of, return_inverse=True)[1])


def _runs_with_a_gutter(block: Block) -> list[Indices]:
    """The lines of each run of bands that one upright gap goes through, and of its stanzas."""
    bands, runs = block.bands, {}
    for x in _likely_gutters(block):
        crossed = np.bincount(bands, (block.left < x) & (block.right > x)) > 0
        run_of = np.where(crossed, 0, 1 + np.cumsum(crossed))[bands]
        after = np.bincount(run_of, block.left >= x)
        two_sided = np.minimum(after, np.bincount(run_of) - after) >= 2
        for number in np.flatnonzero(two_sided[1:]) + 1:
            run = np.flatnonzero(run_of == number)
            run = run[~_is_head_or_foot(block[run], x)]
            for lines in (run, *(run[stanza] for stanza in members(_stanzas(block[run])))):
                if len(lines) >= 4:
                    runs[bands[lines].min(), bands[lines].max()] = lines
    return list(runs.values())


def _stanzas(run: Block) -> Indices:
    """Each line's group, where a wide space right across the run starts a new one."""
    reach = (run.depth + _SET_OFF * run.height) / 2
    return clusters(run.middle - reach, run.middle + reach)


def _likely_gutters(block: Block) -> Array:
    """Places just before where many long lines start."""
    height = block.height
    long = block.right - block.left > _NARROWEST_COLUMN * height
    starts = np.sort(block.left[long & (block.left > block.right.min())])
    firsts = np.flatnonzero(np.diff(starts, prepend=-np.inf) > 0.5 * height)
    counts = np.diff(firsts, append=len(starts))
    likeliest = firsts[np.argsort(-counts, kind="stable")[:_MOST_GUTTERS_TRIED]]
    return starts[likeliest] - 0.05 * height


def _is_head_or_foot(run: Block, gutter: float) -> Mask:
    """The first and last row, if they belong to the page and only happen to spare the gutter."""
    found = np.zeros(len(run), bool)
    if run.bands.max() < 2:
        return found
    for row in (run.bands == 0, run.bands == run.bands.max()):
        middles, rest = run.middle[row], run.middle[~row]
        if np.ptp(middles) > run.height:
            continue
        clear = np.abs(rest - middles.mean()).min() - (run.depth[row].max() + run.height) / 2
        before, after = row & (run.left < gutter), row & (run.left >= gutter)
        if before.any() and after.any() and run.depth[row].min() > 1.25 * run.height:
            # A spaced-out heading, or else each column's own.
            gap = run.left[after].min() - run.right[before].max()
            found |= row & (gap < 5 * run.depth[row].max())
        else:
            found |= row & (clear > _SET_OFF * run.height)
    return found


def _columns(run: Block) -> Indices:
    """Each line's column. Narrow strips, such as margin numbers, go with the nearer wide one."""
    strips, lengths, height = run.strips, run.right - run.left, run.height
    count = strips.max() + 1
    lefts, rights = np.full(count, np.inf), np.full(count, -np.inf)
    np.minimum.at(lefts, strips, run.left)
    np.maximum.at(rights, strips, run.right)
    widths, gaps = rights - lefts, lefts[1:] - rights[:-1]
    full = lengths > np.maximum(_FULL * widths[strips], _SHORTEST_PROSE * height)
    full_lines = np.bincount(strips, full)
    prose = (full_lines >= 2) & (
        2 * np.bincount(strips, lengths * full) > np.bincount(strips, lengths)
    )
    wide = np.flatnonzero((widths > _NARROWEST_COLUMN * height) & (np.bincount(strips) >= 2))
    breaks = np.zeros(count, int)
    for one, other in pairwise(wide):
        pair = [one, other]
        gutter = one + int(np.argmax(gaps[one:other]))
        side_by_side = prose[pair].all() and full_lines[pair].max() >= 3
        side_by_side = side_by_side and gaps[gutter] < 0.6 * widths[pair].min()
        # Without prose, each stanza is judged alone, lest a letterhead split the table under it.
        is_whole = prose[pair].any() or not _stanzas(run).any()
        breaks[gutter + 1] = side_by_side or (is_whole and not _share_rows(run, strips <= gutter))
    return np.cumsum(breaks)[strips]


def _share_rows(run: Block, on_left: Mask) -> bool:
    """Whether most lines of the side that has fewer are level with a line of the other."""
    fewer, more = sorted((run.middle[on_left], run.middle[~on_left]), key=len)
    more, reach = np.sort(more), _SAME_ROW * run.height
    level = np.searchsorted(more, fewer + reach) > np.searchsorted(more, fewer - reach)
    return bool(level.mean() >= 0.5)
