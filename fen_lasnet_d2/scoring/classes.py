"""Scoring where a detection must also have its truth's class."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import numpy as np

from ..formats.annotations import Region, count_categories
from .protocols import Matcher
from .tally import Outcome, Tally

RegionsByImage = Sequence[Sequence[Region]]


def share_classes(truths: RegionsByImage, found: RegionsByImage) -> bool:
    """Whether to score by class: both sides have classes, and some name is on both."""
    return bool(count_categories(truths).keys() & count_categories(found).keys())


def within_classes(match: Matcher) -> Matcher:
    """`match`, for each class on its own. A don't-care region holds for every class."""
    return partial(_match_within_classes, match)


def tally_by_class(
    truths: RegionsByImage, found: RegionsByImage, match: Matcher
) -> dict[str, Tally]:
    """Each class's tally over all images, by name. Regions with no class come under "".

    Args:
        truths, found: each image's regions.
        match: a plain matcher, from `protocols.matcher`.
    """
    outcomes = defaultdict(list)
    for true, guesses in zip(truths, found, strict=True):
        for name, (_, _, outcome) in _match_each_class(match, true, guesses).items():
            outcomes[name].append(outcome)
    return {name: Tally.of(outcomes[name]) for name in sorted(outcomes)}


def _match_within_classes(
    match: Matcher, truths: Sequence[Region], found: Sequence[Region]
) -> Outcome:
    cared = np.array([not region.ignore for region in truths], bool)
    whole = Outcome(np.zeros(len(truths)), np.zeros(len(found)), cared, np.ones(len(found), bool))
    for rows, columns, part in _match_each_class(match, truths, found).values():
        whole.recall_credits[rows] = part.recall_credits
        whole.precision_credits[columns] = part.precision_credits
        whole.counted[columns] = part.counted
    return whole


def _match_each_class(
    match: Matcher, truths: Sequence[Region], found: Sequence[Region]
) -> dict[str, tuple[list[int], list[int], Outcome]]:
    """For each class in one image: the indices of its truths and detections, and their outcome."""
    names = {each.category for each in truths if not each.ignore} | {r.category for r in found}
    matched = {}
    for name in names:
        rows = [i for i, each in enumerate(truths) if each.ignore or each.category == name]
        columns = [i for i, each in enumerate(found) if each.category == name]
        matched[name] = rows, columns, match([truths[i] for i in rows], [found[i] for i in columns])
    return matched
