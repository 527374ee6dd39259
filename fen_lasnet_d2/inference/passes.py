"""One pass of the network over a sheet, and joining what several passes found."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..decoders import Candidates, Decoder, TextSizes
from ..detections import COVER_THRESHOLD, Detections
from ..geometry.boxes import Array, Mask, box_bounds
from ..images import Picture, Pixels
from .regions import are_covered
from .sheets import Sheet
from .tiling import scan

_MOST_ZOOM = 3.0
# Enlarging stops here, or at the picture's own size if that is more.
_MOST_ZOOMED_PIXELS = 20_000_000
# Of two passes' boxes, the one that was seen nearer to this height has the edge.
_IDEAL_HEIGHT = 48
# In heights. A box may stop this far short of an edge that cuts its text.
_CUT_MARGIN = 0.6
# In heights: how much larger than itself a trace is covered.
_TRACE_REACH = 0.4
# The network is never quite sure that the middle of a blank page is blank.
_LEAST_TRACE_CONTRAST = 8
_ACROSS = np.linspace(-0.1, 1.1, 5)
_OUTWARD = np.array([-1, -1, 1, 1])


class Pass(NamedTuple):
    """What one pass found."""

    found: Detections  # in the picture's pixels
    scales: Array  # (N,): at which each was seen
    cuts: Mask  # (N, 4): its line reaches this edge of its region, which is not the picture's

    @property
    def heights(self) -> Array:
        """As the network saw them."""
        return self.found.heights * self.scales

    def take(self, wanted: Mask) -> "Pass":
        return Pass(self.found[wanted], self.scales[wanted], self.cuts[wanted])

    def above(self, threshold: float) -> "Pass":
        return self.take(self.found.scores >= threshold)


class Sight(NamedTuple):
    """What the network saw on one sheet, in its pixels."""

    sheet: Sheet
    found: Detections  # at every score
    text: TextSizes  # where there is likely to be text
    traces: TextSizes  # where there may be


@dataclass(frozen=True)
class Passes:
    """Runs a model over parts of one picture, and keeps all that it has `seen`, at any score."""

    picture: Picture
    network: Callable[[Pixels], Candidates]
    decoder: Decoder
    seen: list[Detections] = field(default_factory=list)

    @property
    def largest_scale(self) -> float:
        return min(_MOST_ZOOM, max((_MOST_ZOOMED_PIXELS / np.prod(self.picture.size)) ** 0.5, 1))

    def over_whole(self, scale: float) -> Pass:
        sight = self.on_sheet(Sheet.of_whole(self.picture, scale))
        self.note_traces(sight)
        return self.in_picture(sight.sheet, sight.found)

    def on_sheet(self, sheet: Sheet, least_height: float = 0) -> Sight:
        """Text under `least_height` may be left undecoded."""
        found = Detections.empty(sheet.size)
        if (candidates := scan(sheet.pixels, self.network)) is None:
            return Sight(sheet, found, TextSizes.none(), TextSizes.none())
        wanted = self.decoder.taller_than(candidates, least_height) if least_height else candidates
        if len(wanted.points):
            found = self.decoder.decode(wanted, sheet.size)
        text = self.decoder.text_sizes(candidates, found)
        return Sight(sheet, found, text, self.decoder.traces(candidates, found))

    def in_picture(self, sheet: Sheet, found: Detections) -> Pass:
        slots = sheet.slots_of(found.rotated_boxes[:, :2])
        found, slots = found[slots >= 0], slots[slots >= 0]
        margins = (sheet.slots[slots] - line_bounds(found)) * _OUTWARD
        is_inner = np.abs(sheet.sources - (0, 0, *self.picture.size))[slots] > 0.5
        scales = sheet.scales[slots]
        offsets = sheet.sources[slots, :2] - sheet.slots[slots, :2] / scales
        near_edge = margins < _CUT_MARGIN * found.heights[:, None]
        found = found.mapped(1 / scales, offsets, self.picture.size)
        self.seen.append(found)
        return Pass(found, scales[:, 1], is_inner & near_edge)

    def note_traces(self, sight: Sight, wanted: Mask | None = None) -> None:
        """Keep for masks the traces that gave no box, at the score that masks take."""
        sheet, text = sight.sheet, sight.traces if wanted is None else sight.traces.take(wanted)
        if len(text.heights):
            boxes = box_bounds(sight.found.rotated_boxes)
            text = text.take(~are_covered(text.centres, boxes, sheet.size))
            text = text.take(_contrast(sheet, text) >= _LEAST_TRACE_CONTRAST)
        if count := len(text.heights):
            sides = text.bounds[:, 2:] - text.bounds[:, :2] + _TRACE_REACH * text.heights[:, None]
            boxes = np.column_stack([text.centres, sides, np.zeros(count)])
            scores = np.full(count, COVER_THRESHOLD)
            self.in_picture(sheet, Detections.unordered(boxes, scores, sheet.size))


def _contrast(sheet: Sheet, text: TextSizes) -> Array:
    """Of a grid of samples over each, within its slot, in the colour that varies most."""
    low, high = np.hsplit(text.bounds[..., None], 2)
    first, last = np.hsplit(sheet.slots[sheet.slots_of(text.centres), :, None], 2)
    x, y = (low + _ACROSS * (high - low)).clip(first, last - 1).astype(np.intp).transpose(1, 2, 0)
    places = (y[:, None] * sheet.size[0] + x).reshape(len(_ACROSS) ** 2, -1)
    return np.asarray(np.ptp(sheet.pixels.reshape(-1, 3).take(places, axis=0), axis=0).max(axis=1))


def line_bounds(found: Detections) -> Array:
    """(N, 4): for each, the bounds of its whole line, where the model gave lines.

    A line is taken from one pass or from another, never in parts: that would part its words.
    """
    bounds, lines = found.boxes, found.line_numbers
    if not len(found) or lines.min() < 0:
        return bounds
    outward = np.full((lines.max() + 1, 4), -np.inf)
    np.maximum.at(outward, lines, bounds * _OUTWARD)
    return outward[lines] * _OUTWARD


def merge(passes: Sequence[Pass]) -> Detections:
    """NMS across passes, in which whole text that was seen at a good size wins."""
    found = Detections.join([each.found for each in passes])
    if sum(len(each.found) > 0 for each in passes) < 2:
        return found
    heights = np.concatenate([each.heights for each in passes])
    is_cut = np.concatenate([each.cuts for each in passes]).any(axis=1)
    misfit = np.abs(np.log2(np.maximum(heights, 1) / _IDEAL_HEIGHT))
    return found.suppressed(found.scores - 0.1 * misfit - is_cut, max_iou=0.3, max_inside=0.6)
