"""The scales at which to look at a picture, and joining what is found at each."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..decoders import Candidates, Decoder
from ..detections import Detections
from ..geometry.boxes import Array, Mask, trim_boxes
from ..geometry.outlines import is_bent
from ..images import Picture, Pixels
from ..zoo.settings import MAX_LONG_SIDE, SearchSettings
from .tiling import scan

# Text heights, in the pixels that the network sees.
_TOO_SMALL, _SMALL_PRINT, _COMFORTABLE, _BEST, _LARGE = 13, 17, 20, 48, 96
_PAGE_WORDS = 20
_WORD_LENGTH = 4  # in heights
_LIKELY = 0.7
_THUMBNAIL_PIXELS = 160_000
_MOST_ZOOM = 3.0
_MOST_ZOOMED_PIXELS = 20_000_000
# Past what most cameras save, a picture is taken to be large for the sake of its detail.
_POSTER_PIXELS = 26_000_000
# No word fits in less than this, across and along.
_LEAST_SIDES = (6, 16)


class _Level(NamedTuple):
    """What one look found, in the picture's own pixels."""

    scale: float
    found: Detections

    @property
    def boxes(self) -> Array:
        return self.found.rotated_boxes

    @property
    def scores(self) -> Array:
        return self.found.scores

    @property
    def heights(self) -> Array:
        """As the network saw them."""
        return np.asarray(self.boxes[:, 2:4].min(axis=1) * self.scale)

    def word_heights(self) -> Array:
        """A height for each likely word. A line counts as the words that it has room for."""
        sides = self.boxes[:, 2:4]
        words = np.maximum(sides.max(axis=1) // np.maximum(_WORD_LENGTH * sides.min(axis=1), 1), 1)
        return np.repeat(
            self.heights, (words * ((self.scores > _LIKELY) | (words > 1))).astype(int)
        )


def find_text(
    picture: Picture,
    network: Callable[[Pixels], Candidates],
    decoder: Decoder,
    search: SearchSettings,
) -> Detections:
    """In the picture's pixels, and in no order."""

    def look_at(scale: float) -> _Level:
        size = picture.scaled_size(scale)
        candidates = scan(picture.resized(size), network)
        found = Detections.empty(size) if candidates is None else decoder.decode(candidates, size)
        return _Level(scale, found.scaled_to(picture.size))

    if np.less(sorted(picture.size), _LEAST_SIDES).any():
        picture.pixels()  # A damaged file is an error at any size.
        return Detections.empty(picture.size)
    if search.long_side or search.short_sides:
        most = (search.long_side or MAX_LONG_SIDE) / max(picture.size)
        scales = [min(side / min(picture.size), most) for side in search.short_sides] or [most]
        levels = [look_at(scale) for scale in scales]
        found = _suppress(levels, [each.scores >= search.threshold for each in levels])
    else:
        found = _join(_explore(picture, look_at, search), search.threshold)
    boxes = found.rotated_boxes
    inside = ((boxes[:, :2] > 0) & (boxes[:, :2] < picture.size) & (boxes[:, 2:4] >= 1)).all(axis=1)
    found, boxes = found[inside], boxes[inside]
    trimmed = np.where(is_bent(found.curves)[:, None], boxes, trim_boxes(boxes, picture.size))
    return replace(found, rotated_boxes=trimmed)


def _explore(
    picture: Picture, look_at: Callable[[float], _Level], search: SearchSettings
) -> list[_Level]:
    """Levels from fine to coarse. A photo needs one, and a glance at a fifth of that size."""
    area = picture.size[0] * picture.size[1]
    most = min(_MOST_ZOOM, max((_MOST_ZOOMED_PIXELS / area) ** 0.5, 1))
    first = min(search.first_side / min(picture.size), search.zoom, most)
    finest = max(first, 0.5) if area > _POSTER_PIXELS else first
    is_artwork = _is_artwork(picture.resized(picture.scaled_size(min(first, 1))))
    if is_artwork:
        finest = max(finest, 1.0)

    levels = [look_at(finest)]
    heights = levels[0].word_heights()
    is_page = is_artwork and len(heights) >= _PAGE_WORDS
    small = heights[heights < (_SMALL_PRINT if is_page else _TOO_SMALL)]
    enough = _PAGE_WORDS * (1 if is_page else 3)
    if len(small) >= max(1 if area < _THUMBNAIL_PIXELS else enough, len(heights) / 2):
        finer = min(finest * _COMFORTABLE / max(float(np.median(small)), 1), most)
        if finer > 1.2 * finest:
            levels.insert(0, look_at(finer))
    if is_page:  # Among clean print, a doubtful word is likelier than in a street: double its odds.
        scores = 2 * levels[0].scores / (1 + levels[0].scores)
        levels[0] = levels[0]._replace(found=replace(levels[0].found, scores=scores))

    # Text far too large for a look leaves no trace in it, so a glance always follows.
    while min(picture.size) * levels[-1].scale > _LARGE * (1 if _has_large_text(levels[-1]) else 2):
        last = levels[-1]
        levels.append(
            look_at(last.scale / (3 if last.scale > first or _has_large_text(last) else 5))
        )
    return levels


def _has_large_text(level: _Level) -> bool:
    return bool((level.heights > _LARGE).any())


def _is_artwork(pixels: Pixels) -> bool:
    """Screens, scans and posters hold detail down to the pixel. Their ground is exactly flat."""
    rows = pixels[::16, :, 1]
    return bool(np.mean(rows[:, 2:] == rows[:, :-2]) > 0.6)


def _join(levels: list[_Level], threshold: float) -> Detections:
    """A coarser level adds only text that was large for the finer."""
    wanted = [levels[0].scores >= threshold]
    for finer, level in pairwise(levels):
        # Up to about half as large again, the finer level would at least have seen something.
        least = _LARGE * (1 if _has_large_text(finer) else 1.5) * level.scale / finer.scale
        wanted.append((level.scores >= threshold) & (level.heights > least))
    return _suppress(levels, wanted)


def _suppress(levels: list[_Level], wanted: list[Mask]) -> Detections:
    """NMS across levels, in which a box that was seen at a better size has an edge."""
    chosen = np.concatenate(wanted)
    found = Detections.join([level.found for level in levels])[chosen]
    if len(found) == wanted[0].sum():
        return found
    heights = np.concatenate([level.heights for level in levels])[chosen]
    misfit = np.abs(np.log2(np.maximum(heights, 1) / _BEST))
    return found.suppressed(found.scores - 0.1 * misfit, max_iou=0.3, max_inside=0.6)
