"""The areas that truths and detections share, for only the pairs that meet."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from ..formats.annotations import Region
from ..formats.repair import to_shapes
from ..geometry.boxes import Array, Indices

Shapes = NDArray[np.object_]


class Overlaps(NamedTuple):
    """One entry for each pair: its two indices, the area that they share, and the area of each."""

    truth: Indices
    found: Indices
    shared: Array
    true_area: Array
    found_area: Array


def outlines(regions: Sequence[Region]) -> Shapes:
    """Each region's whole polygon. One that crosses itself counts as its hull, as in a file."""
    shapes = to_shapes([region.polygon for region in regions])
    broken = ~shapely.is_valid(shapes)
    shapes[broken] = shapely.convex_hull(shapes[broken])
    return shapes


def overlaps(truths: Shapes, found: Shapes) -> Overlaps:
    """A shape that is None meets nothing."""
    rows, columns = shapely.STRtree(found).query(truths)
    shared = shapely.area(shapely.intersection(truths[rows], found[columns]))
    rows, columns, shared = (each[shared > 0] for each in (rows, columns, shared))
    return Overlaps(rows, columns, shared, shapely.area(truths)[rows], shapely.area(found)[columns])
