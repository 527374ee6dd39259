"""The whole picture cheaply, then only the regions whose text is too small, packed together."""

import numpy as np

from ..decoders import TextSizes
from ..detections import Detections
from ..geometry.boxes import Array, Mask, bounds_area, box_bounds
from ..zoo.settings import SearchSettings
from .passes import Pass, Passes, Sight, line_bounds, merge
from .regions import Regions, are_covered, are_within, regions_around
from .sheets import Sheet

# However large the picture, the first pass must still see a trace of its small print.
_LEAST_FIRST_SCALE = 0.18
_COARSER_STEP = 4
_MOST_ENLARGEMENTS = 3
# Smallish text is looked at again below this score. Not the threshold, which should only filter.
_SURE = 0.9
# A smaller step than this would not be worth a pass.
_LEAST_ENLARGEMENT = 1.3
# A pass may be this much smaller than was asked, to fit a standard sheet.
_FIT = 0.85
# Past this many pixels at the best height, text is enlarged less: much of it means a page, whose
# print is clean. It is still brought to the least height.
_AMPLE_PIXELS = 250_000
# Under this share of the least height, a pass finds too little to be worth decoding.
_WELL_UNDER = 0.7
# What is enlarged once more must mark this many pixels. Less is a speck.
_LEAST_TRACE = 400
# A cut line that is this many times as long as high may go on for any length.
_RUNNING_ASPECT = 3


def search_coarse_to_fine(passes: Passes, search: SearchSettings) -> Detections:
    picture, (least, _, most) = passes.picture, search.text_heights
    scale = max(search.first_side / min(picture.size), _LEAST_FIRST_SCALE)
    scale = min(scale, search.zoom, passes.largest_scale)
    picture.at_least(2 * scale)  # One finer decoding of a JPEG costs less than two.
    whole = Regions.whole(picture.size, scale, max(_FIT * scale, min(scale, _LEAST_FIRST_SCALE)))
    may_enlarge = scale * _LEAST_ENLARGEMENT <= passes.largest_scale
    tiny = _WELL_UNDER * least
    first = sight = passes.on_sheet(Sheet.of_regions(picture, whole), tiny * may_enlarge)
    finer = [passes.in_picture(first.sheet, first.found).above(search.threshold)]
    coarser = _coarser(passes, finer[0], first.sheet.scales[0, 1], search)
    enlarged: list[Array] = [np.zeros((0, 4))]

    def enlarge(regions: Regions) -> Sight:
        sheet = Sheet.of_regions(picture, regions)
        finer[:] = [one.take(~_is_seen_again(one.found, sheet, most)) for one in finer]
        sight = passes.on_sheet(sheet)
        finer.append(passes.in_picture(sheet, sight.found).above(search.threshold))
        passes.note_traces(sight)
        enlarged.append(sheet.sources)
        return sight

    small = first.text.take(_is_small_or_doubtful(first.text, first.found, search))
    for number in range(_MOST_ENLARGEMENTS):
        least_trace = _LEAST_TRACE * (number > 0)
        regions = _to_enlarge(sight.sheet, small, sight.found, least_trace, passes, search)
        if regions is None:
            break
        sight = enlarge(regions)
        small = sight.text.take(sight.text.heights < tiny)
    rows = _rows_of_cut_lines(finer, first.sheet, tiny)
    if regions := _to_enlarge(first.sheet, rows, Detections.empty(picture.size), 0, passes, search):
        enlarge(regions)
    # The blur of tiny text would blot out a page that was then seen clearly.
    again = np.vstack(enlarged) * np.tile(first.sheet.scales[0], 2)
    is_blur = are_covered(first.traces.centres, again, first.sheet.size)
    passes.note_traces(first, ~is_blur | (first.traces.heights >= tiny))
    return merge([*finer, *coarser])


def _rows_of_cut_lines(finer: list[Pass], first: Sheet, most_height: float) -> TextSizes:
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


def _coarser(passes: Passes, first: Pass, scale: float, search: SearchSettings) -> list[Pass]:
    """Text far too large for a pass leaves no trace in it, so a coarser one always follows."""
    picture, most = passes.picture, search.text_heights[2]
    coarser, saw_large = [], bool((first.heights > most).any())
    while min(picture.size) * scale > most * (1 if saw_large else 2):
        scale /= _COARSER_STEP
        sheet = Sheet.of_regions(picture, Regions.whole(picture.size, scale, _FIT * scale))
        # Up to about half as large again, the finer pass would at least have seen something.
        least = most * (1 if saw_large else 1.5) / _COARSER_STEP
        found = passes.on_sheet(sheet, _WELL_UNDER * least).found
        one = passes.in_picture(sheet, found).above(search.threshold)
        coarser.append(one.take(one.heights > least))
        saw_large = bool((one.heights > most).any())
    return coarser


def _is_small_or_doubtful(text: TextSizes, found: Detections, search: SearchSettings) -> Mask:
    least, best, _ = search.text_heights
    wanted = text.heights < (least * best) ** 0.5
    doubtful = wanted & (text.heights >= least)
    sure = box_bounds(found.rotated_boxes[found.scores >= _SURE])
    wanted[doubtful] = ~are_covered(text.centres[doubtful], sure, found.size)
    return wanted


def _to_enlarge(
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
        if scales[n, 1] * _LEAST_ENLARGEMENT <= passes.largest_scale:
            own = small.take(slots == n), lines[line_slots == n]
            bounds, heights = regions_around(*own, sheet.slots[n], least_trace)
            bounds = bounds / np.tile(scales[n], 2) + np.tile(sheet.sources[n, :2], 2)
            parts.append((bounds, heights / scales[n, 1], np.full(len(heights), scales[n, 1])))
    if not any(len(part[0]) for part in parts):
        return None
    bounds, heights, seen_at = map(np.concatenate, zip(*parts, strict=True))
    best = np.minimum(search.text_heights[1] / heights, passes.largest_scale)
    enough = _enough_height(bounds_area(bounds) @ best**2, search) / heights
    least = np.maximum(np.minimum(enough, _FIT * best), _LEAST_ENLARGEMENT * seen_at)
    return Regions(bounds, best, np.minimum(least, best))


def _enough_height(pixels_at_best: Array, search: SearchSettings) -> float:
    least, best, _ = search.text_heights
    crowding = max(float(pixels_at_best) / _AMPLE_PIXELS, 1)
    return float(max(_FIT * best / crowding**0.25, least))


def _is_seen_again(found: Detections, finer: Sheet, most_height: float) -> Mask:
    """A finer pass has the last word on text that it sees whole, and not too large."""
    low, high = np.hsplit(line_bounds(found), 2)
    whole = are_within(low, finer.sources) & are_within(high, finer.sources)
    return np.any(whole & (np.outer(found.heights, finer.scales[:, 1]) < most_height), axis=1)
