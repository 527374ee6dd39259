"""The protocols by name, and scoring one set of files against another."""

import os
from collections.abc import Callable, Sequence
from functools import partial

from ..errors import InputError
from ..formats.annotations import LabelledImage, Region
from ..formats.pages import page_of, title
from ..formats.pairing import pair_names
from .deteval import match_by_area
from .iou import match_by_iou
from .tally import Outcome

PROTOCOLS = ("iou", "deteval", "icdar2013")
Matcher = Callable[[Sequence[Region], Sequence[Region]], Outcome]


def matcher(protocol: str, min_iou: float = 0.5) -> Matcher:
    """A function from one image's truths and detections to their outcome."""
    if protocol not in PROTOCOLS:
        raise InputError(f"unknown protocol {protocol!r}; choose from {', '.join(PROTOCOLS)}")
    if protocol == "iou":
        return partial(match_by_iou, min_iou=min_iou)
    return partial(match_by_area, deteval=protocol == "deteval")


def pair_results(
    truths: Sequence[LabelledImage], results: Sequence[LabelledImage]
) -> tuple[list[LabelledImage | None], list[LabelledImage]]:
    """The result for each truth, where there is one, and the results that belong to none."""
    pages = [page_of(truth) for truth in truths]
    by_file = {
        os.path.abspath(truth.path): name
        for truth, (name, _) in zip(truths, pages, strict=True)
        if truth.path
    }
    wanted = {result: page_of(result) for result in results}
    known = {
        name: by_file[os.path.abspath(result.path)]
        for result, (name, _) in wanted.items()
        if result.path and os.path.abspath(result.path) in by_file
    }
    names = dict.fromkeys(name for name, _ in pages)
    matches = pair_names((name for name, _ in wanted.values()), names, known)

    paired: dict[object, LabelledImage | None] = dict.fromkeys(pages)
    strays = []
    for result, (name, page) in wanted.items():
        if isinstance(match := matches[name], InputError):
            raise match
        if (match, page) not in paired:
            strays.append(result)
        elif other := paired[match, page]:
            raise InputError(f"both {title(other)} and {title(result)} are results for {match}")
        else:
            paired[match, page] = result
    return [paired[page] for page in pages], strays
