"""Settling a set's classes once all its labels are read."""

from collections import Counter
from collections.abc import Sequence

from . import ultralytics
from .annotations import LabelledSet, Problem, Region
from .attaching import Entry

# Texts that are this few, and each this common, are probably meant as classes.
_MOST_CLASSES, _LEAST_USES = 20, 5


def name_yolo_classes(
    entries: Sequence[Entry], result: LabelledSet, fallback: dict[str, str]
) -> None:
    """Replace numbers by names: those in `result`, else the nearest list's, else `fallback`."""
    given = result.class_names
    by_folder: dict[object, dict[str, str]] = {}
    unnamed: dict[str, str] = {}
    for entry in entries:
        if (folder := entry.file.name.parent) not in by_folder:
            by_folder[folder] = given or ultralytics.class_names(entry.file) or fallback
        names = by_folder[folder]
        for region in entry.image.regions:
            if names and region.category not in names:
                unnamed.setdefault(region.category, region.place)
            region.category = names.get(region.category, region.category)
    result.class_names = max(by_folder.values(), key=len, default=given)
    result.problems += [Problem(place, f"class {n} has no name") for n, place in unnamed.items()]


def drop_only_class(regions: Sequence[Region], declared: Sequence[str]) -> None:
    """A set with a single category is just text."""
    names = {region.category for region in regions if not region.ignore}
    if len(names | set(declared)) < 2:
        for region in regions:
            region.category = ""


def repeated_texts(regions: Sequence[Region]) -> list[str]:
    """The texts, if they repeat as classes do."""
    uses = Counter(region.text for region in regions if region.text and not region.ignore)
    repeat = 1 < len(uses) <= _MOST_CLASSES and uses.total() >= _LEAST_USES * len(uses)
    return sorted(uses) if repeat else []
