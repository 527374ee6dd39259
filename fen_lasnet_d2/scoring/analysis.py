"""Where a detector fails: by score, and by the text's height, angle and length."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ..formats.annotations import Region
from ..geometry.boxes import enclosing_boxes, follow_text
from .protocols import Matcher
from .tally import Outcome, Tally

_GROUP_EDGES = {
    "height in pixels": (0, 10, 15, 20, 30, 50, 100, np.inf),
    "angle in degrees": (0, 5, 15, 30, 60, 90.001),
    "length in heights": (0, 1.5, 3, 5, 8, 15, np.inf),
}


def sweep(
    truths: Sequence[Sequence[Region]],
    found: Sequence[Sequence[Region]],
    match: Matcher,
    thresholds: Sequence[float],
) -> list[Tally]:
    """The tally when detections below each threshold are dropped."""
    outcomes: list[list[Outcome]] = [[] for _ in thresholds]
    for true, guesses in zip(truths, found, strict=True):
        by_count: dict[int, Outcome] = {}
        for threshold, column in zip(thresholds, outcomes, strict=True):
            kept = [each for each in guesses if each.score is None or each.score >= threshold]
            if len(kept) not in by_count:
                by_count[len(kept)] = match(true, kept)
            column.append(by_count[len(kept)])
    return [Tally.of(column) for column in outcomes]


def recall_by_group(
    truths: Sequence[Sequence[Region]], outcomes: Sequence[Outcome]
) -> dict[str, list[tuple[str, int, float]]]:
    """For each way of grouping the cared-for truths: each group's range, count and recall."""
    polygons = [region.polygon for regions in truths for region in regions if not region.ignore]
    credits = np.concatenate([outcome.recall_credits[outcome.cared] for outcome in outcomes])
    _, _, length, height, degrees = follow_text(enclosing_boxes(polygons)).T
    measures = height, np.abs(degrees), length / np.maximum(height, 1e-6)
    groups: dict[str, list[tuple[str, int, float]]] = {name: [] for name in _GROUP_EDGES}
    for (name, edges), values in zip(_GROUP_EDGES.items(), measures, strict=True):
        for low, high in pairwise(edges):
            if len(members := credits[(values >= low) & (values < high)]):
                span = f"{low:g} and up" if high == np.inf else f"{low:g} to {high:.3g}"
                groups[name].append((span, len(members), float(members.mean())))
    return groups
