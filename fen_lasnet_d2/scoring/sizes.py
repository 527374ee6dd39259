"""Noticing results that were made on a resized copy of the images, and so would score 0."""

from collections.abc import Sequence

import numpy as np

from ..errors import InputError
from ..formats.annotations import LabelledImage, Region
from ..formats.pages import title
from ..formats.splits import evenly
from .iou import match_by_iou
from .tally import Outcome, Tally

_IMAGES_TRIED, _BOXES_TRIED = 20, 3
_HOPELESS, _CONVINCING = 0.1, 0.5

Pairs = Sequence[tuple[LabelledImage, LabelledImage]]


def check_stated_sizes(pairs: Pairs) -> None:
    """Raises `InputError` if a truth and its result give different sizes for their image."""
    for truth, result in pairs:
        if truth.size and result.size and truth.size != result.size:
            made, labelled = ("{}x{}".format(*size) for size in (result.size, truth.size))
            cause = f"the sizes differ: the result is for {made}, but the labels for {labelled}"
            raise InputError(cause, title(truth))


def check_scale(pairs: Pairs) -> None:
    """Raises `InputError` if the results fit the truths only once they are scaled."""
    tried = evenly([pair for pair in pairs if all(each.regions for each in pair)], _IMAGES_TRIED)
    if Tally.of(match_by_iou(a.regions, b.regions) for a, b in tried).hmean > _HOPELESS:
        return
    fits = [_best_fit(truth.regions, result.regions) for truth, result in tried]
    if Tally.of(outcome for _, outcome in fits).hmean > _CONVINCING:
        scale = np.median([scale for scale, _ in fits])
        raise InputError(
            f"the sizes differ: the results fit the labels only when scaled by about {scale:.2g}; "
            "detect on the images that were labelled"
        )


def _best_fit(truths: Sequence[Region], found: Sequence[Region]) -> tuple[float, Outcome]:
    """Tries each scale that lays one of the largest detections on one of the largest truths."""
    scales = np.divide.outer(_distances(truths), _distances(found)).ravel().tolist()
    fits = [
        (scale, match_by_iou(truths, [Region(each.polygon * scale) for each in found]))
        for scale in (1.0, *scales)
    ]
    return max(fits, key=lambda fit: fit[1].recall_credits.sum())


def _distances(regions: Sequence[Region]) -> list[float]:
    """From the image's corner to the middle of each of the largest regions."""
    largest = sorted(regions, key=lambda each: -np.ptp(each.polygon, axis=0).prod())[:_BOXES_TRIED]
    return [max(float(np.hypot(*each.polygon.mean(axis=0))), 1) for each in largest]
