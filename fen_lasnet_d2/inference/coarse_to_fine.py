"""The whole picture cheaply, then only the regions whose text is too small, packed together."""

import numpy as np

from ..detections import Detections
from ..geometry.boxes import Array, Mask
from ..zoo.settings import SearchSettings
from .enlarging import (
    FIT,
    LEAST_ENLARGEMENT,
    WELL_UNDER,
    rows_of_cut_lines,
    small_or_doubtful,
    still_tiny,
    to_enlarge,
)
from .passes import Pass, Passes, Sight, line_bounds, merge
from .regions import Regions, are_covered, are_within
from .sheets import Sheet

# However large the picture, the first pass must still see a trace of its small print.
_LEAST_FIRST_SCALE = 0.18
_COARSER_STEP = 4
_MOST_ENLARGEMENTS = 3
# What is enlarged once more must mark this many pixels. Less is a speck.
_LEAST_TRACE = 400


def search_coarse_to_fine(passes: Passes, search: SearchSettings) -> Detections:
    picture, (least, _, most) = passes.picture, search.text_heights
    scale = max(search.first_side / min(picture.size), _LEAST_FIRST_SCALE)
    scale = min(scale, search.zoom, passes.largest_scale)
    picture.at_least(2 * scale)  # One finer decoding of a JPEG costs less than two.
    whole = Regions.whole(picture.size, scale, max(FIT * scale, min(scale, _LEAST_FIRST_SCALE)))
    may_enlarge = scale * LEAST_ENLARGEMENT <= passes.largest_scale
    tiny = WELL_UNDER * least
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

    small = small_or_doubtful(first, search)
    for number in range(_MOST_ENLARGEMENTS):
        least_trace = _LEAST_TRACE * (number > 0)
        regions = to_enlarge(sight.sheet, small, sight.found, least_trace, passes, search)
        if regions is None:
            break
        sight = enlarge(regions)
        small = still_tiny(sight, search)
    rows = rows_of_cut_lines(finer, first.sheet, tiny)
    if regions := to_enlarge(first.sheet, rows, Detections.empty(picture.size), 0, passes, search):
        enlarge(regions)
    # The blur of tiny text would blot out a page that was then seen clearly.
    again = np.vstack(enlarged) * np.tile(first.sheet.scales[0], 2)
    is_blur = are_covered(first.traces.centres, again, first.sheet.size)
    passes.note_traces(first, ~is_blur | (first.traces.heights >= tiny))
    return merge([*finer, *coarser])


def _coarser(passes: Passes, first: Pass, scale: float, search: SearchSettings) -> list[Pass]:
    """Text far too large for a pass leaves no trace in it, so a coarser one always follows."""
    picture, most = passes.picture, search.text_heights[2]
    coarser, saw_large = [], bool((first.heights > most).any())
    while min(picture.size) * scale > most * (1 if saw_large else 2):
        scale /= _COARSER_STEP
        sheet = Sheet.of_regions(picture, Regions.whole(picture.size, scale, FIT * scale))
        # Up to about half as large again, the finer pass would at least have seen something.
        least = most * (1 if saw_large else 1.5) / _COARSER_STEP
        found = passes.on_sheet(sheet, WELL_UNDER * least).found
        one = passes.in_picture(sheet, found).above(search.threshold)
        coarser.append(one.take(one.heights > least))
        saw_large = bool((one.heights > most).any())
    return coarser


def _is_seen_again(found: Detections, finer: Sheet, most_height: float) -> Mask:
    """A finer pass has the last word on text that it sees whole, and not too large."""
    low, high = np.hsplit(line_bounds(found), 2)
    whole = are_within(low, finer.sources) & are_within(high, finer.sources)
    return np.any(whole & (np.outer(found.heights, finer.scales[:, 1]) < most_height), axis=1)
