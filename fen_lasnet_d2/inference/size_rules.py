"""Whole-picture passes at sizes chosen by rule, for weights that have no map of text sizes.

Such weights see no trace of tiny text, and score a page's words low. The rules make up for that.
"""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ..detections import Detections
from ..geometry.boxes import Array
from ..images import Pixels
from ..zoo.settings import SearchSettings
from .passes import Pass, Passes, merge

# Text heights, in the pixels that the network sees.
_TOO_SMALL, _SMALL_PRINT, _COMFORTABLE, _LARGE = 13, 17, 20, 96
_PAGE_WORDS = 20
_WORD_LENGTH = 4  # in heights
_LIKELY = 0.7
_THUMBNAIL_PIXELS = 160_000
# Past what most cameras save, a picture is taken to be large for the sake of its detail.
_POSTER_PIXELS = 26_000_000


def search_by_rules(passes: Passes, search: SearchSettings) -> Detections:
    """A photo needs one pass, and another at a fifth of that size."""
    picture, most = passes.picture, passes.largest_scale
    area = picture.size[0] * picture.size[1]
    first = min(search.first_side / min(picture.size), search.zoom, most)
    scale = max(first, 0.5) if area > _POSTER_PIXELS else first
    is_artwork = _is_artwork(picture.resized(picture.scaled_size(min(first, 1))))
    if is_artwork:
        scale = max(scale, 1.0)

    levels = [(scale, passes.over_whole(scale))]
    heights = _word_heights(levels[0][1])
    is_page = is_artwork and len(heights) >= _PAGE_WORDS
    small = heights[heights < (_SMALL_PRINT if is_page else _TOO_SMALL)]
    enough = _PAGE_WORDS * (1 if is_page else 3)
    if len(small) >= max(1 if area < _THUMBNAIL_PIXELS else enough, len(heights) / 2):
        finer = min(scale * _COMFORTABLE / max(float(np.median(small)), 1), most)
        if finer > 1.2 * scale:
            levels.insert(0, (finer, passes.over_whole(finer)))

    # Text far too large for a pass leaves no trace in it, so a coarser one always follows.
    while min(picture.size) * scale > _LARGE * (1 if _has_large_text(levels[-1][1]) else 2):
        scale /= 3 if scale > first or _has_large_text(levels[-1][1]) else 5
        levels.append((scale, passes.over_whole(scale)))

    wanted = [_with_doubled_odds(levels[0][1]) if is_page else levels[0][1]]
    for (finer_scale, finer_pass), (scale, one) in pairwise(levels):
        # Up to about half as large again, the finer pass would at least have seen something.
        least = _LARGE * (1 if _has_large_text(finer_pass) else 1.5) * scale / finer_scale
        wanted.append(one.take(one.heights > least))
    return merge([one.above(search.threshold) for one in wanted])


def _word_heights(one: Pass) -> Array:
    """A height for each likely word. A line counts as the words that it has room for."""
    sides = one.found.rotated_boxes[:, 2:4]
    words = np.maximum(sides.max(axis=1) // np.maximum(_WORD_LENGTH * sides.min(axis=1), 1), 1)
    counts = words * ((one.found.scores > _LIKELY) | (words > 1))
    return np.repeat(one.heights, counts.astype(int))


def _with_doubled_odds(one: Pass) -> Pass:
    """Among clean print, a doubtful word is likelier than in a street."""
    scores = one.found.scores
    return one._replace(found=replace(one.found, scores=2 * scores / (1 + scores)))


def _has_large_text(one: Pass) -> bool:
    return bool((one.heights > _LARGE).any())


def _is_artwork(pixels: Pixels) -> bool:
    """Screens, scans and posters hold detail down to the pixel. Their ground is exactly flat."""
    rows = pixels[::16, :, 1]
    return bool(np.mean(rows[:, 2:] == rows[:, :-2]) > 0.6)
