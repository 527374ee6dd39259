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


def corners_from(shape: shapely.Polygon, start: Array) -> Array:
    """A shape's corners, clockwise from the one nearest to `start`, where its text begins."""
    corners = np.array(shape.exterior.coords)[:-1]
    corners = corners if shape.exterior.is_ccw else corners[::-1]
    return np.roll(corners, -np.linalg.norm(corners - start, axis=1).argmin(), axis=0)


def repair(regions: Sequence[Region]) -> list[Problem]:
    """Mend the regions in place, and say what was done. Each keeps its first corner."""
    problems = []
    for region in regions:
        if len(region.polygon) > 4 and region.polygon[0].tolist() == region.polygon[-1].tolist():
            region.polygon = region.polygon[:-1]  # Some tools close the ring.
        if not np.abs(region.polygon).max(initial=0) < _MAX_COORDINATE:
            problems.append(Problem(region.place, "a coordinate is no pixel position", fatal=True))
            region.polygon = np.zeros((4, 2))
        elif len(region.polygon) < 3:
            problems.append(_give_up(region, "has under three points"))
    shapes = to_shapes([region.polygon for region in regions])
    reported = {problem.place for problem in problems}

    areas = shapely.area(shapes)
    if 2 * len(tiny := np.flatnonzero((areas > 0) & (areas < 1))) > len(regions):
        message = "most boxes are smaller than a pixel, so these may be fractions of the size"
        problems.append(Problem(regions[tiny[0]].place, message, fatal=True))

    valid = shapely.is_valid(shapes)
    # Counter-clockwise with y upward is clockwise on screen.
    for index in np.flatnonzero(
        valid & ~shapely.is_ccw(shapely.get_exterior_ring(shapes))
    ).tolist():
        regions[index].polygon = np.roll(regions[index].polygon[::-1], 1, axis=0)
    for index in np.flatnonzero(~valid).tolist():
        region, hull = regions[index], shapes[index].convex_hull
        if hull.area > 0:
            region.polygon = corners_from(hull, region.polygon[0])
            problems.append(Problem(region.place, "the polygon crosses itself; using its hull"))
        elif region.place not in reported:
            problems.append(_give_up(region, "has no area"))
    return problems


def _give_up(region: Region, fault: str) -> Problem:
    points = region.polygon if len(region.polygon) else np.zeros((1, 2))
    region.polygon = bounds_to_quads(bounds(points[None]))[0]
    region.ignore = True
    return Problem(region.place, f"the polygon {fault}; made don't-care")
