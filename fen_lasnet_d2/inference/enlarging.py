"""Which text deserves a closer look, and at what scale."""

import numpy as np

from ..decoders import TextSizes
from ..detections import Detections
from ..geometry.boxes import Array, Mask, bounds_area, box_bounds
from ..zoo.settings import SearchSettings
from .passes import Pass, Passes, Sight, line_bounds
from .regions import Regions, are_covered, regions_around
from .sheets import Sheet

# Smallish text is looked at again below this score. Not the threshold, which should only filter.
_SURE = 0.9
# A smaller step than this would not be worth a pass.
LEAST_ENLARGEMENT = 1.3
# A pass may be this much smaller than was asked, to fit a standard sheet.
FIT = 0.85
# Past this many pixels at the best height, text is enlarged less: much of it means a page, whose
# print is clean. It is still brought to the least height.
_AMPLE_PIXELS = 250_000
# Past a page's own size, enlarging adds no detail, so this share of the least height will do.
_COARSE_PRINT = 0.8
# Under this share of the least height, a pass finds too little to be worth decoding.
WELL_UNDER = 0.7
# Under this share, even a sure box may hide a lost word.
_FAR_UNDER = 0.55
# A cut line that is this many times as long as high may go on for any length.
_RUNNING_ASPECT = 3


def small_or_doubtful(first: Sight, search: SearchSettings) -> TextSizes:
    least, best, _ = search.text_heights
    return _unexplained(first, first.text.heights < (least * best) ** 0.5, least)


def still_tiny(sight: Sight, search: SearchSettings) -> TextSizes:
    least, sheet = search.text_heights[0], sight.sheet
    text = _unexplained(sight, sight.text.heights < WELL_UNDER * least, _FAR_UNDER * least)
    if not len(text.heights):
        return text
    # At the picture's own size or more, what gives no box at any score is a dotted rule.
    has_box = are_covered(text.centres, box_bounds(sight.found.rotated_boxes), sheet.size)
    return text.take(has_box | (sheet.scales[sheet.slots_of(text.centres), 1] < 1))


def rows_of_cut_lines(finer: list[Pass], first: Sheet, most_height: float) -> TextSizes:
    """On the first sheet, from edge to edge: the row of each tiny line that left its region.

    From afar, the middle of a long line looks like a rule, so only its ends may have left a trace.
    """
    scales, size = np.tile(first.scales[0], 2), first.slots[0, 2:]
    bounds = np.vstack([line_bounds(one.found) for one in finer]) * scales
    heights = np.concatenate([one.found.heights for one in finer]) * scales[1]
    sides = bounds[:, 2:] - bounds[:, :2]
    ends = np.tile(sides > _RUNNING_ASPECT * sides[:, ::-1], 2)
    cuts = np.vstack([one.cuts for one in finer])
    goes_on = np.any(ends & cuts, axis=1) & (heights < most_height)
    if goes_on.any():  # It may be a sliver of a line that another region holds whole.
        centres, whole = TextSizes(bounds, heights).centres, bounds[~np.any(cuts, axis=1)]
        goes_on &= ~are_covered(centres, whole, first.size)
    return TextSizes(np.where(ends, np.append((0, 0), size), bounds), heights).take(goes_on)


def to_enlarge(
    sheet: Sheet,
    small: TextSizes,
    found: Detections,
    least_trace: float,
    passes: Passes,
    search: SearchSettings,
) -> Regions | None:
    """In the picture's pixels. Each slot is taken on its own, so that no region spans two."""
    if not len(small.heights):
        return None
    slots, scales, parts = sheet.slots_of(small.centres), sheet.scales, []
    found = found[found.heights < search.text_heights[1]]
    lines, line_slots = line_bounds(found), sheet.slots_of(found.rotated_boxes[:, :2])
    for n in np.unique(slots[slots >= 0]):
        if scales[n, 1] * LEAST_ENLARGEMENT <= passes.largest_scale:
            own = small.take(slots == n), lines[line_slots == n]
            bounds, heights = regions_around(*own, sheet.slots[n], least_trace)
            bounds = bounds / np.tile(scales[n], 2) + np.tile(sheet.sources[n, :2], 2)
            parts.append((bounds, heights / scales[n, 1], np.full(len(heights), scales[n, 1])))
    if not any(len(part[0]) for part in parts):
        return None
    bounds, heights, seen_at = map(np.concatenate, zip(*parts, strict=True))
    best = np.minimum(search.text_heights[1] / heights, passes.largest_scale)
    enough = _enough_scales(bounds_area(bounds) @ best**2, heights, search)
    least = np.maximum(np.minimum(enough, FIT * best), LEAST_ENLARGEMENT * seen_at)
    return Regions(bounds, best, np.minimum(least, best))


def _enough_scales(pixels_at_best: Array, heights: Array, search: SearchSettings) -> Array:
    least, best, _ = search.text_heights
    crowding = max(float(pixels_at_best) / _AMPLE_PIXELS, 1)
    floor = np.minimum(least / heights, np.maximum(_COARSE_PRINT * least / heights, 1))
    return np.asarray(np.maximum(FIT * best / crowding**0.25 / heights, floor))


def _unexplained(sight: Sight, wanted: Mask, least_trusted: float) -> TextSizes:
    """The wanted text, less that of at least this height which lies in a sure box."""
    text, found = sight.text.take(wanted), sight.found
    sure = box_bounds(found.rotated_boxes[found.scores >= _SURE])
    is_found = text.heights >= least_trusted
    if is_found.any():
        is_found &= are_covered(text.centres, sure, found.size)
    return text.take(~is_found)
