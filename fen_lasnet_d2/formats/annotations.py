"""The one annotation type that leaves every reader."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from ..geometry.boxes import Array, boxes_to_quads, enclosing_boxes, follow_text

DONT_CARE = "###"


@dataclass(eq=False)
class Region:
    """One word or line.

    Attributes:
        polygon: (K, 2) corners, clockwise, in the pixels of the image as displayed. Text is taken
            to read from the first corner along the first edge.
        ignore: a don't-care region, which is neither text nor background.
        score: a detector's confidence, where the file holds one.
        place: the file and line that it came from.
        extra: further fields for our own result files. A "quad" here is the detector's own.
        category: the name of its class, if it has one.
    """

    polygon: Array
    text: str = ""
    ignore: bool = False
    score: float | None = None
    place: str = ""
    extra: dict[str, Any] = field(default_factory=dict)
    category: str = ""

    @classmethod
    def labelled(cls, points: object, text: str, place: str, ignore: bool = False) -> "Region":
        """A region whose text may be the don't-care mark."""
        polygon = np.array(points, np.float64).reshape(-1, 2)
        # Spreadsheets quote cells, and pad rows with commas.
        return cls(polygon, text, bool(ignore) or text.strip(' \t,"') == DONT_CARE, place=place)

    @property
    def label(self) -> str:
        """The text, for formats that have only the mark to say don't-care."""
        return DONT_CARE if self.ignore else self.text

    def quad(self) -> Array:
        """The detector's own; else the polygon's four corners, or the smallest box around it."""
        if "quad" in self.extra:
            return np.asarray(self.extra["quad"], np.float64).reshape(4, 2)
        if len(self.polygon) == 4:
            return self.polygon
        return boxes_to_quads(follow_text(enclosing_boxes([self.polygon])))[0]


@dataclass(eq=False)
class LabelledImage:
    """One image's regions.

    Attributes:
        name: the image's name within its set, with any folders.
        path: the image file, if it was found.
        size: width and height as displayed, if known.
        error: in a detector's results, why the image could not be read.
        page: from 1, where the file is a PDF or has several pages.
    """

    name: str
    regions: list[Region]
    path: Path | None = None
    size: tuple[int, int] | None = None
    error: str = ""
    page: int | None = None

    def known_size(self) -> tuple[int, int]:
        if self.size is None:
            raise InputError("this format needs the image's size, but it was not found", self.name)
        return self.size


@dataclass(frozen=True)
class Problem:
    """Something wrong in a set. A fatal one means that labels could not be read."""

    place: str
    message: str
    fatal: bool = False

    def __str__(self) -> str:
        return f"{self.place}: {self.message}"


@dataclass
class LabelledSet:
    """What a folder, zip or file of labels holds.

    Attributes:
        notes: how the set was understood, where that is worth saying but is no fault.
        class_names: what a YOLO set's class numbers stand for.
    """

    format: str
    images: list[LabelledImage] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    class_names: dict[str, str] = field(default_factory=dict)

    @property
    def categories(self) -> list[str]:
        """The classes of the cared-for regions, by name. Empty for a set without classes."""
        return sorted(count_categories(image.regions for image in self.images))


def count_categories(images: Iterable[Iterable[Region]]) -> Counter[str]:
    """How many cared-for regions each class has, given each image's regions."""
    cared = (region for regions in images for region in regions if not region.ignore)
    return Counter(region.category for region in cared if region.category)


def plain_numbers(values: Array) -> list[Any]:
    """Nested lists for JSON: integers if all are whole, else rounded to a thousandth."""
    rounded = np.round(values.astype(np.float64), 3)
    return list((rounded if (rounded % 1).any() else rounded.astype(int)).tolist())
