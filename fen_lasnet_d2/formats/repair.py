"""Making every region a simple clockwise polygon."""

from collections.abc import Sequence

import numpy as np
import shapely
from numpy.typing import NDArray

from ..geometry.boxes import Array, bounds, bounds_to_quads
from .annotations import Problem, Region

_MAX_COORDINATE = 1e7


def to_shapes(polygons: Sequence[Array]) -> NDArray[np.object_]:
    """Shapely polygons, made in one call. Each needs three or more corners."""
    if not len(polygons):
        return np.empty(0, object)
    owners = np.repeat(np.arange(len(polygons)), [len(points) for points in polygons])
    return np.asarray(
        shapely.polygons(shapely.linearrings(np.concatenate(polygons), indices=owners))
    )


def repair(regions: Sequence[Region]) -> list[Problem]:
    """Mend the regions in place, and say what was done."""
    problems = []
    for region in regions:
        if not np.abs(region.polygon).max(initial=0) < _MAX_COORDINATE:
            problems.append(Problem(region.place, "a coordinate is no pixel position", fatal=True))
            region.polygon = np.zeros((4, 2))
        elif len(region.polygon) < 3:
            problems.append(_give_up(region, "has under three points"))
    shapes = to_shapes([region.polygon for region in regions])
    reported = {problem.place for problem in problems}

    valid = shapely.is_valid(shapes)
    # Counter-clockwise with y upward is clockwise on screen.
    for index in np.flatnonzero(
        valid & ~shapely.is_ccw(shapely.get_exterior_ring(shapes))
    ).tolist():
        regions[index].polygon = np.roll(regions[index].polygon[::-1], 1, axis=0)
    for index in np.flatnonzero(~valid).tolist():
        region, hull = regions[index], shapes[index].convex_hull
        if hull.area > 0:
            region.polygon = np.array(hull.exterior.coords)[:0:-1]
            problems.append(Problem(region.place, "the polygon crosses itself; using its hull"))
        elif region.place not in reported:
            problems.append(_give_up(region, "has no area"))
    return problems


def _give_up(region: Region, fault: str) -> Problem:
    points = region.polygon if len(region.polygon) else np.zeros((1, 2))
    region.polygon = bounds_to_quads(bounds(points[None]))[0]
    region.ignore = True
    return Problem(region.place, f"the polygon {fault}; made don't-care")
