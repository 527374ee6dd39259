"""The whole picture cheaply, then only the regions whose text is too small, packed together."""

import numpy as np

from ..decoders import TextSizes
from ..detections import Detections
from ..geometry.boxes import Array, Mask, box_bounds
from ..zoo.settings import SearchSettings
from .packing import Sheet
from .passes import Pass, Passes, merge
from .regions import LEAST_ENLARGEMENT, Regions, are_within, regions_to_enlarge

# However large the picture, the first pass must still see a trace of its small print.
_LEAST_FIRST_SCALE = 0.18
_COARSER_STEP = 4
_MOST_PASSES = 4


def search_coarse_to_fine(passes: Passes, search: SearchSettings) -> Detections:
    picture, (least, _, most) = passes.picture, search.text_heights
    first = max(search.first_side / min(picture.size), _LEAST_FIRST_SCALE)
    first = min(first, search.zoom, passes.largest_scale)
    sheet, finer = Sheet.of_whole(picture, first), list[Pass]()
    for number in range(1, _MOST_PASSES + 1):
        may_enlarge = sheet.scales.max() * LEAST_ENLARGEMENT <= passes.largest_scale
        candidates, found = passes.on_sheet(sheet, least * (may_enlarge and number < _MOST_PASSES))
        sure = found[found.scores >= search.threshold]
        finer.append(passes.in_picture(sheet, found).above(search.threshold))
        if candidates is None or number == _MOST_PASSES:
            break
        text = passes.decoder.text_sizes(candidates, found)
        regions = _to_enlarge(sheet, text, box_bounds(sure.rotated_boxes), search, passes)
        if not len(regions.scales):
            break
        sheet = Sheet.of_regions(picture, regions)
        finer[-1] = finer[-1].take(~_is_seen_again(finer[-1].found, sheet, most))

    # Text far too large for a pass leaves no trace in it, so a coarser one always follows.
    coarser, scale, saw_large = [], first, bool((finer[0].heights > most).any())
    while min(picture.size) * scale > most * (1 if saw_large else 2):
        scale /= _COARSER_STEP
        one = passes.over_whole(scale, most / _COARSER_STEP).above(search.threshold)
        # Up to about half as large again, the finer pass would at least have seen something.
        coarser.append(one.take(one.heights * _COARSER_STEP > most * (1 if saw_large else 1.5)))
        saw_large = bool((one.heights > most).any())
    return merge([*finer, *coarser])


def _to_enlarge(
    sheet: Sheet, text: TextSizes, settled: Array, search: SearchSettings, passes: Passes
) -> Regions:
    """In the picture's pixels. Each slot is taken on its own, so that no region spans two."""
    slots = sheet.slots_of((text.bounds[:, :2] + text.bounds[:, 2:]) / 2)
    parts, scales = [(np.zeros((0, 4)), np.zeros(0))], sheet.scales
    for n in np.flatnonzero(scales[:, 1] * LEAST_ENLARGEMENT <= passes.largest_scale):
        corner, size = np.tile(sheet.slots[n, :2], 2), sheet.slots[n, 2:] - sheet.slots[n, :2]
        own = TextSizes(text.bounds[slots == n] - corner, text.heights[slots == n])
        bounds, factors = regions_to_enlarge(own, settled - corner, size, search)
        bounds = bounds / np.tile(scales[n], 2) + np.tile(sheet.sources[n, :2], 2)
        parts.append((bounds, np.minimum(factors * scales[n, 1], passes.largest_scale)))
    return Regions(*map(np.concatenate, zip(*parts, strict=True)))


def _is_seen_again(found: Detections, finer: Sheet, most_height: float) -> Mask:
    """A finer pass has the last word on text that it sees whole, and not too large."""
    low, high = np.hsplit(found.boxes, 2)
    whole = are_within(low, finer.sources) & are_within(high, finer.sources)
    return (whole & (np.outer(found.heights, finer.scales[:, 1]) < most_height)).any(axis=1)
