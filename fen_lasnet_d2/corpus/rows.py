"""Dark print on paper: finding its ink, and fitting the boxes of a level row of text to it."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ..formats.ink import (
    X_HEIGHT,
    erase,
    group_bounds,
    grown,
    straight_runs,
    text_like,
    with_margin,
)
from ..geometry.boxes import Array, Mask
from ..images import Pixels

_CAPITAL_HEIGHT = 0.7


@dataclass
class Row:
    """
    Attributes:
        clusters: (N, 4) boxes from left to right, with a blank column between each two: letters,
            or letters that touch.
    """

    clusters: Array

    @classmethod
    def of_marks(cls, marks: Array) -> "Row":
        """From the boxes of one or more connected pieces of ink."""
        marks = marks[np.argsort(marks[:, 0])]
        starts_anew = marks[1:, 0] > np.maximum.accumulate(marks[:-1, 2])
        return cls(group_bounds(marks, np.cumsum(np.append(False, starts_anew))))

    @cached_property
    def gaps(self) -> Array:
        return self.clusters[1:, 0] - self.clusters[:-1, 2]

    @cached_property
    def heights(self) -> Array:
        return self.clusters[:, 3] - self.clusters[:, 1]

    @cached_property
    def em(self) -> float:
        """From the tall letters, which are about as high as a capital."""
        return (
            float(np.sort(self._letters[:, 3] - self._letters[:, 1])[self._tall]) / _CAPITAL_HEIGHT
        )

    @cached_property
    def baseline(self) -> float:
        return float(np.sort(self._letters[:, 3])[(len(self._letters) - 1) // 2])

    def split(self, at_gaps: Mask) -> list["Row"]:
        return [Row(part) for part in np.split(self.clusters, np.flatnonzero(at_gaps) + 1)]

    def boxes(self, at_gaps: Mask) -> Array:
        """The label's box for each part between these gaps."""
        tight = group_bounds(self.clusters, np.cumsum(np.append(False, at_gaps)))
        # A row may drift, so only a sign too small to stand on the baseline borrows the row's.
        is_sign = tight[:, 3] - tight[:, 1] < X_HEIGHT * self.em
        baseline = np.where(is_sign, self.baseline, tight[:, 3])
        return with_margin(tight, baseline, np.full(len(tight), self.em))

    def box(self) -> Array:
        return self.boxes(np.zeros(len(self.gaps), bool))[0]

    @cached_property
    def _letters(self) -> Array:
        return self.clusters[self.heights >= 0.45 * self.heights.max()]

    @property
    def _tall(self) -> int:
        return int(0.75 * len(self._letters))


def darkness(grey: Pixels, em: float) -> Pixels:
    """From 0 to 255: how much darker each pixel is than the paper around it."""
    paper = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((int(em) | 1,) * 2, np.uint8))
    return 255 - cv2.divide(grey, cv2.max(paper, np.ones_like(paper)), scale=255)


def without_rules(ink: Pixels, em: float) -> tuple[Pixels, Pixels]:
    """The ink less its long straight lines, and those of them that are upright."""
    level, upright = straight_runs(ink, 2.5 * em, 1), straight_runs(ink, 1, 2 * em)
    # A scanned rule has ragged edges.
    rules: Pixels = cv2.dilate(cv2.bitwise_or(level, upright), np.ones((3, 3), np.uint8))
    return ink & ~rules, upright


def unlabelled_writing(ink: Pixels, labelled: Array, em: float) -> Array:
    """Boxes around what could be writing outside the labelled boxes, such as stamps."""
    rest = ink.copy()
    erase(rest, grown(labelled, 1.0, 1.0))
    return text_like(rest, em)
