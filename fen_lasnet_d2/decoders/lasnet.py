"""From LASNet's dense maps to words or lines."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from ..detections import Detections
from ..errors import InputError
from ..geometry.boxes import Array, Indices
from .base import Candidates, Decoder, TextSizes
from .channels import DISTANCE_UNIT, HEIGHT_UNIT, MAX_LOG_DISTANCE, Channels
from .direction import face_the_text, follow_lines, text_axes
from .grouping import Decoding, Groups, group_locations
from .lafs import Locations

# The logit from which the map of sizes marks text.
_LIKELY_TEXT = 0.0


@dataclass(frozen=True, kw_only=True)
class LASNetDecoder(Decoder):
    """
    Attributes:
        stride: pixels between locations.
        levels: those that the maps hold; none for the paper's head.
        level: the one to report, if there are any.
    """

    architecture = "LASNet"

    stride: int = 4
    decoding: Decoding = field(default_factory=Decoding)
    levels: Sequence[str] = ()
    level: str = "words"

    def __post_init__(self) -> None:
        if self.level not in (self.channels.levels or ["words"]) or self.stride < 1:
            raise InputError(f"has no level {self.level!r} at a stride of {self.stride}")

    @cached_property
    def channels(self) -> Channels:
        return Channels(tuple(self.levels), self.class_channels)

    @property
    def level_number(self) -> int:
        return self.levels.index(self.level) if self.levels else 0

    def at_level(self, level: str) -> Self:
        return replace(self, level=level) if self.levels else super().at_level(level)

    def worth_selecting(self, maps: Any) -> Any:
        """A mask of the locations in (..., channels) maps, for NumPy or PyTorch."""
        wanted = maps[..., 0] > self.decoding.least_logit
        if not self.levels:
            return wanted
        wanted |= maps[..., self.channels.boxes[1].start] > self.decoding.least_logit
        wanted[..., ::2] |= maps[..., ::2, self.channels.size.start] > _LIKELY_TEXT
        return wanted

    def fits(self, output: Array, tile: Sequence[int]) -> bool:
        return output.shape == (tile[0] / self.stride, tile[1] / self.stride, self.channels.count)

    def select(self, output: Array) -> Candidates:
        rows, columns = np.divmod(np.flatnonzero(self.worth_selecting(output)), output.shape[1])
        return self.candidates_at(rows, columns, output[rows, columns])

    def candidates_at(self, rows: Indices, columns: Indices, values: Array) -> Candidates:
        return Candidates((np.column_stack([columns, rows]) + 0.5) * self.stride, values)

    def decode(self, candidates: Candidates, size: tuple[int, int]) -> Detections:
        found, groups = self._level(candidates, size, self.level_number)
        logits = groups.means(candidates.values[:, self.channels.class_logits])
        found = found.classified(logits, self.classes)
        if not (self.levels and len(found)):
            return found
        if self.level == "lines":
            return replace(found, line_numbers=np.arange(len(found)))
        lines, line_groups = self._level(candidates, size, 1)
        axes = groups.means(candidates.values[:, self.channels.heading][:, :2])
        return follow_lines(found, lines, _lines_of(groups, line_groups), axes)

    def text_sizes(self, candidates: Candidates, found: Detections) -> TextSizes:
        if not self.levels:
            return super().text_sizes(candidates, found)
        logits, log_heights = candidates.values[:, self.channels.size].T
        marked = logits > _LIKELY_TEXT
        points, heights = candidates.points[marked], HEIGHT_UNIT * np.exp(log_heights[marked])
        return TextSizes(np.hstack([points - self.stride, points + self.stride]), heights)

    def taller_than(self, candidates: Candidates, height: float) -> Candidates:
        if not self.levels:
            return candidates
        log_heights = candidates.values[:, self.channels.size][:, 1]
        return candidates.take(HEIGHT_UNIT * np.exp(log_heights) > height)

    def locations(self, points: Array, raw: Array, size: tuple[int, int]) -> Locations:
        """One level's (N, 11) values in a picture of this size, as pixels and probabilities."""
        raw = raw.astype(np.float64)
        distances = DISTANCE_UNIT * np.exp(np.minimum(raw[:, 1:5], MAX_LOG_DISTANCE))
        scores, confidence = (0.5 + 0.5 * np.tanh(each / 2) for each in (raw[:, 0], raw[:, 6:]))
        return Locations(points, scores, np.column_stack([distances, raw[:, 5]]), confidence)

    def _level(
        self, candidates: Candidates, size: tuple[int, int], number: int
    ) -> tuple[Detections, Groups]:
        points, values = candidates
        part, heading = self.channels.boxes[number], values[:, self.channels.heading]
        members = np.flatnonzero(values[:, part.start] > self.decoding.least_logit)
        locations = self.locations(points[members], values[members, part], size)
        if self.levels:
            locations = locations.aligned(text_axes(heading[members]))
        groups = group_locations(locations, self.stride, self.decoding, bool(self.levels))
        groups = groups._replace(members=members[groups.members])
        found = Detections.unordered(groups.boxes, groups.scores, size, groups.curves)
        return face_the_text(found, groups, points, heading) if self.levels else found, groups


def _lines_of(words: Groups, lines: Groups) -> Indices:
    """The line that most of each word's locations are also on, or -1."""
    count = max(len(lines.boxes), 1)
    _, ours, theirs = np.intersect1d(words.members, lines.members, True, return_indices=True)
    pairs, votes = np.unique(words.owners[ours] * count + lines.owners[theirs], return_counts=True)
    word, line = np.divmod(pairs[np.argsort(votes, kind="stable")], count)
    numbers = np.full(len(words.boxes), -1)
    numbers[word] = line
    return numbers
