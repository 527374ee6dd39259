"""The cells of the maps that lie on labelled text, and where in its word or line each one is.

Along a chain of quads, a cell has the local angle, its distances to the top and bottom along the
local normal, and those to both ends along the centre line. In a rectangle that is the paper's box.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...data.ribbons import Ribbons
from ...geometry.boxes import Array, Indices, bounds, to_box_frame
from ...geometry.grid import expand_runs

# In heights: how far a quad reaches into the next, to fill the outside of a bend.
_OVERLAP = 0.15


class Coverage(NamedTuple):
    """N pairs of a quad and a cell in it, or so near that even tiny text has one."""

    shape: tuple[int, int, int]  # images, rows and columns
    text: Ribbons  # of the whole batch
    images: Indices  # for each quad of `text`
    quads: Indices  # (N,)
    cells: Indices  # (N,)
    geometry: Array  # (5, N): distances to top, end, bottom and start, then radians
    depths: Array  # (N,): the least of the distances; negative outside
    short_sides: Array  # (N,): the local height, or the length if that is less


def cover(labels: Sequence[Ribbons], shape: tuple[int, int], stride: int) -> Coverage:
    """`labels` has each image's, and `shape` the rows and columns of its maps."""
    text, margin = Ribbons.join(labels), stride / 2
    images = np.repeat(np.arange(len(labels)), [len(each.quads) for each in labels])
    (starts, steps), (lengths, heights) = text.centre_lines(), text.sides()
    radians = np.arctan2(-steps[:, 1], steps[:, 0])
    offsets = (text.quads - starts[:, None]).transpose(2, 1, 0)
    corners_along, corners_down = to_box_frame(offsets[0], offsets[1], radians)
    reach = np.abs(corners_down).max(axis=0, initial=0) + margin
    quad, column, row = _cells_near(text.quads, starts, radians, reach, shape, stride)

    def each(values: Array) -> Array:
        return values.astype(np.float32)[quad]

    dx, dy = (
        (place.astype(np.float32) + 0.5) * stride - each(start)
        for place, start in zip((column, row), starts.T, strict=True)
    )
    along, down = to_box_frame(dx, dy, each(radians))

    def edge(first: int, last: int) -> Array:
        run = np.maximum(corners_along[last] - corners_along[first], 0.2 * lengths)
        slope = (corners_down[last] - corners_down[first]) / run
        return each(corners_down[first] - slope * corners_along[first]) + each(slope) * along

    passed = np.cumsum(lengths) - lengths
    before, whole = passed - passed[np.searchsorted(text.owners, text.owners)], text.totals(lengths)
    top, bottom, start = down - edge(0, 1), edge(3, 2) - down, along + each(before)
    end, share = each(whole) - start, along / each(lengths) - 0.5
    geometry = np.stack(
        [top, end, bottom, start, each(radians) + each(_bends(radians, text.owners)) * share]
    )
    depths = geometry[:4].min(axis=0)
    overhang = np.maximum(_OVERLAP * heights, margin) / lengths
    near = np.flatnonzero((depths > -margin) & (np.abs(share) < 0.5 + each(overhang)))
    cells = (images[quad] * shape[0] + row) * shape[1] + column
    short_sides = np.minimum(top + bottom, start + end)
    pairs = quad, cells, geometry, depths, short_sides
    return Coverage._make(
        [(len(labels), *shape), text, images, *(each[..., near] for each in pairs)]
    )


def _bends(radians: Array, owners: Indices) -> Array:
    """How far the text turns within each quad, judging by its neighbours."""
    joined = np.diff(owners, prepend=-1, append=-1) == 0
    turns = joined * ((np.diff(radians, prepend=0, append=0) + np.pi) % (2 * np.pi) - np.pi)
    return (turns[:-1] + turns[1:]) / np.maximum(joined[:-1].astype(int) + joined[1:], 1)


def _cells_near(
    quads: Array, starts: Array, radians: Array, reach: Array, shape: tuple[int, int], stride: int
) -> tuple[Indices, Indices, Indices]:
    """Quad, column and row of each cell in a quad's bounds and within `reach` of its centre line.

    Going row by row spares most of the bounds of a long, slanting line.
    """
    upright = bounds(quads) / stride + (-1, -1, 0, 0)
    low = np.maximum(np.ceil(upright[:, :2]), 0).astype(np.intp)
    high = np.minimum(np.floor(upright[:, 2:]), (shape[1] - 1, shape[0] - 1)).astype(np.intp)
    quad, row = expand_runs(np.maximum(high[:, 1] - low[:, 1] + 1, 0))
    row += low[quad, 1]
    sin, cos = np.sin(radians)[quad], np.cos(radians)[quad]
    sin[np.abs(sin) < 1e-6] = 1e-6
    middle = starts[quad, 0] - ((row + 0.5) * stride - starts[quad, 1]) * cos / sin
    half = reach[quad] / np.abs(sin)
    first = np.maximum(np.ceil((middle - half) / stride - 0.5), low[quad, 0]).astype(np.intp)
    last = np.minimum(np.floor((middle + half) / stride - 0.5), high[quad, 0]).astype(np.intp)
    run, column = expand_runs(np.maximum(last - first + 1, 0))
    return quad[run], column + first[run], row[run]
