"""From a picture to its text, at the sizes that were asked for or that suit it."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..decoders import Candidates, Decoder
from ..detections import Detections
from ..geometry.boxes import trim_boxes
from ..geometry.outlines import is_bent
from ..images import Picture, Pixels
from ..zoo.settings import MAX_LONG_SIDE, SearchSettings
from .coarse_to_fine import search_coarse_to_fine
from .passes import Passes, merge
from .size_rules import search_by_rules

# No text fits in less than this, across and along. Weights that know no sizes need room for a word.
_LEAST_SIDES, _LEAST_SIDES_BY_RULE = (6, 8), (6, 16)


def find_text(
    picture: Picture,
    network: Callable[[Pixels], Candidates],
    decoder: Decoder,
    search: SearchSettings,
) -> Detections:
    """In the picture's pixels, and in no order."""
    least = _LEAST_SIDES if search.text_heights else _LEAST_SIDES_BY_RULE
    if np.less(sorted(picture.size), least).any():
        picture.pixels()  # A damaged file is an error at any size.
        return Detections.empty(picture.size)
    passes = Passes(picture, network, decoder)
    if search.long_side or search.short_sides:
        found = _at_given_sizes(passes, search)
    else:
        found = (search_coarse_to_fine if search.text_heights else search_by_rules)(passes, search)
    boxes = found.rotated_boxes
    inside = ((boxes[:, :2] > 0) & (boxes[:, :2] < picture.size) & (boxes[:, 2:4] >= 1)).all(axis=1)
    found, boxes = found[inside], boxes[inside]
    trimmed = np.where(is_bent(found.curves)[:, None], boxes, trim_boxes(boxes, picture.size))
    return replace(found, rotated_boxes=trimmed, unfiltered=Detections.join(passes.seen))


def _at_given_sizes(passes: Passes, search: SearchSettings) -> Detections:
    size = passes.picture.size
    most = (search.long_side or MAX_LONG_SIDE) / max(size)
    scales = [min(side / min(size), most) for side in search.short_sides] or [most]
    return merge([passes.over_whole(scale).above(search.threshold) for scale in scales])
