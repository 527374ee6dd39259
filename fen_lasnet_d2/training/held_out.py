"""Scoring a model on a user's held-out images, and changing its settings only on good evidence."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..data.records import of_classes
from ..formats.annotations import LabelledImage, Region
from ..images import ImageSource, Page
from ..inference.detector import TextDetector
from ..scoring.classes import within_classes
from ..scoring.protocols import matcher
from ..scoring.tally import Outcome, Tally
from ..zoo.settings import MAX_LONG_SIDE, SearchSettings
from .evidence import compare

SIZES_TRIED = 4
_THRESHOLDS = [hundredths / 100 for hundredths in range(52, 96, 2)]
# The best of some ninety settings looks better than it is, and words in one image fail together.
_CERTAINTY, _FEWEST_IMAGES = 0.99, 5


def source_of(image: LabelledImage) -> ImageSource:
    assert image.path
    return Page(image.path, image.page) if image.page else image.path


class HeldOut:
    def __init__(self, images: Sequence[LabelledImage], classes: Sequence[str]) -> None:
        self.sources = list(map(source_of, images))
        self.truths = [of_classes(image.regions, classes) for image in images]
        self._match = within_classes(matcher("iou")) if len(classes) > 1 else matcher("iou")

    def outcomes(self, detector: TextDetector) -> list[Outcome]:
        return list(map(self._match, self.truths, self._detect(detector)))

    def tune(self, detector: TextDetector, own: list[Outcome], long_side: int) -> list[Outcome]:
        """Give the detector a size or threshold that is surely better than its `own`, if any."""
        if len(self.sources) < _FEWEST_IMAGES:
            return own
        start = detector.search
        sides = [min(round(long_side * factor), MAX_LONG_SIDE) for factor in (0.8, 1, 1.25)]
        sizes = [start, *(replace(start, long_side=side, short_sides=()) for side in sides)]
        sweeps = [self._sweep(detector, each) for each in sizes]
        # The size first, at the model's own threshold; then the threshold, at that size.
        number = _surely_best([sweep[0][1] for sweep in sweeps])
        chosen = _surely_best([outcomes for _, outcomes in sweeps[number]])
        detector.search, outcomes = sweeps[number][chosen]
        return outcomes

    def _sweep(
        self, detector: TextDetector, search: SearchSettings
    ) -> list[tuple[SearchSettings, list[Outcome]]]:
        """At the settings' own threshold, and then at the others, from the nearest."""
        thresholds = sorted(
            {search.threshold, *_THRESHOLDS}, key=lambda t: abs(t - search.threshold)
        )
        detector.search = replace(search, threshold=min(thresholds))
        found, sweep = self._detect(detector), []
        for threshold in thresholds:
            kept = ([r for r in regions if (r.score or 0) >= threshold] for regions in found)
            outcomes = list(map(self._match, self.truths, kept))
            sweep.append((replace(search, threshold=threshold), outcomes))
        return sweep

    def _detect(self, detector: TextDetector) -> list[list[Region]]:
        return [found.to_labels().regions for found in detector(self.sources)]


def _surely_best(options: Sequence[list[Outcome]]) -> int:
    """The first of the best, if it is surely better than option 0."""
    best = int(np.argmax([Tally.of(outcomes).hmean for outcomes in options]))
    return best if compare(options[0], options[best]).chance_of_gain >= _CERTAINTY else 0
