"""From LASNet's dense maps to words or lines."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from ..detections import Detections
from ..errors import InputError
from ..geometry.boxes import Array, Indices, Mask
from .base import Candidates, Decoder, TextSizes
from .channels import DISTANCE_UNIT, HEIGHT_UNIT, MAX_LOG_DISTANCE, Channels
from .direction import face_the_text, follow_lines, text_axes
from .grouping import Decoding, Groups, group_locations
from .lafs import Locations

# The logits from which the map of sizes marks text for the search, and for masks.
_LIKELY_TEXT, _POSSIBLE_TEXT = 0.0, -1.75
# No box reaches half this many pixels past its picture.
_CLEARANCE = 512
# A word's odds are at least those of its line, over this.
_LINE_DISCOUNT = 3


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

    def worth_selecting(self, maps: Any, least_size_logit: float = _POSSIBLE_TEXT) -> Any:
        """A mask of the locations in (..., channels) maps, for NumPy or PyTorch."""
        wanted = maps[..., 0] > self.decoding.least_logit
        if not self.levels:
            return wanted
        wanted |= maps[..., self.channels.boxes[1].start] > self.decoding.least_logit
        wanted[..., ::2] |= maps[..., ::2, self.channels.size.start] > least_size_logit
        return wanted

    @property
    def text_mask(self) -> Callable[[Array], Mask]:
        return partial(self.worth_selecting, least_size_logit=_LIKELY_TEXT)

    def fits(self, output: Array, tile: Sequence[int]) -> bool:
        return output.shape == (tile[0] / self.stride, tile[1] / self.stride, self.channels.count)

    def select(self, output: Array) -> Candidates:
        rows, columns = np.divmod(np.flatnonzero(self.worth_selecting(output)), output.shape[1])
        return self.candidates_at(rows, columns, output[rows, columns])

    def candidates_at(self, rows: Indices, columns: Indices, values: Array) -> Candidates:
        return Candidates((np.column_stack([columns, rows]) + 0.5) * self.stride, values)

    def decode(self, candidates: Candidates, size: tuple[int, int]) -> Detections:
        if self.levels and self.level == "words":
            return self._words_in_lines(candidates, size)
        members, locations = self._level(candidates, size, self.level_number)
        found, _ = self._grouped(locations, candidates.values, members, size)
        return replace(found, line_numbers=np.arange(len(found))) if self.levels else found

    def text_sizes(self, candidates: Candidates, found: Detections) -> TextSizes:
        if not self.levels:
            return super().text_sizes(candidates, found)
        return self._marked(candidates, _LIKELY_TEXT)

    def traces(self, candidates: Candidates, found: Detections) -> TextSizes:
        if not self.levels:
            return super().traces(candidates, found)
        return self._marked(candidates, _POSSIBLE_TEXT)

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

    def _marked(self, candidates: Candidates, least_logit: float) -> TextSizes:
        logits, log_heights = candidates.values[:, self.channels.size].T
        marked = logits > least_logit
        points, heights = candidates.points[marked], HEIGHT_UNIT * np.exp(log_heights[marked])
        return TextSizes(np.hstack([points - self.stride, points + self.stride]), heights)

    def _level(
        self, candidates: Candidates, size: tuple[int, int], number: int
    ) -> tuple[Indices, Locations]:
        """The candidates that are on this level's text, and what they predict."""
        points, values = candidates
        part = self.channels.boxes[number]
        members = np.flatnonzero(values[:, part.start] > self.decoding.least_logit)
        return members, self.locations(points[members], values[members, part], size)

    def _grouped(
        self, locations: Locations, values: Array, members: Indices, size: tuple[int, int]
    ) -> tuple[Detections, Groups]:
        """`members` are the locations' rows in `values`, and so are those of the groups."""
        heading = values[members, self.channels.heading]
        if self.levels:
            locations = locations.aligned(text_axes(heading))
        groups = group_locations(locations, self.stride, self.decoding, bool(self.levels))
        found = Detections.unordered(groups.boxes, groups.scores, size, groups.curves)
        if self.levels and len(found):
            found = face_the_text(found, groups, locations.points, heading)
        groups = groups._replace(members=members[groups.members])
        logits = groups.means(values[:, self.channels.class_logits])
        return found.classified(logits, self.classes), groups

    def _words_in_lines(self, candidates: Candidates, size: tuple[int, int]) -> Detections:
        """A photo's time goes on the number of calls, so its lines are grouped with its words.

        They are moved below the picture for that, where the two cannot meet.
        """
        (own, words), (other, lines) = (self._level(candidates, size, n) for n in (0, 1))
        drop = np.array([0, (size[1] + _CLEARANCE) // self.stride * self.stride])
        lines = lines._replace(points=lines.points + drop)
        both = Locations(*map(np.concatenate, zip(words, lines, strict=True)))
        found, groups = self._grouped(both, candidates.values, np.append(own, other), size)
        is_word = found.rotated_boxes[:, 1] < drop[1] - _CLEARANCE / 2
        axes = groups.means(candidates.values[:, self.channels.heading][:, :2])
        line_of = _lines_of(groups, is_word, len(candidates.points))
        found = replace(found, scores=_vouched(found.scores, line_of))
        return follow_lines(found, line_of, axes, drop)[is_word]


def _vouched(scores: Array, line_of: Indices) -> Array:
    """A word on a sure line is text, even where the network cannot tell just where it ends."""
    lines = np.where(line_of >= 0, scores[line_of], 0)
    return np.maximum(scores, lines / (lines + _LINE_DISCOUNT * (1 - lines)))


def _lines_of(groups: Groups, is_word: Mask, locations: int) -> Indices:
    """For each group that is a word, the group that most of its locations are also on; else -1."""
    count, of_word = len(is_word), is_word[groups.owners]
    line_at = np.full(locations, -1)
    line_at[groups.members[~of_word]] = groups.owners[~of_word]
    words, lines = groups.owners[of_word], line_at[groups.members[of_word]]
    pairs, votes = np.unique((words * count + lines)[lines >= 0], return_counts=True)
    word, line = np.divmod(pairs[np.argsort(votes, kind="stable")], max(count, 1))
    numbers = np.full(count, -1)
    numbers[word] = line
    return numbers
