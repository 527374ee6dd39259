"""The protocols by name, and scoring one set of files against another."""

from collections.abc import Callable, Sequence
from functools import partial

from ..errors import InputError
from ..formats.annotations import LabelledImage, Region
from ..formats.pairing import NameIndex, written_path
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
    index = NameIndex(written_path(truth.name) for truth in truths)
    paired: dict[object, LabelledImage] = {}
    strays = []
    for result in results:
        name = index.find(written_path(result.name))
        if name is None:
            strays.append(result)
        elif paired.setdefault(name, result) is not result:
            raise InputError(f"both {paired[name].name} and {result.name} are results for {name}")
    return [paired.get(written_path(truth.name)) for truth in truths], strays
