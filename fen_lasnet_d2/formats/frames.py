"""Bringing labels into the pixels of the image as displayed."""

from typing import Literal

import numpy as np

from ..geometry.boxes import Array
from ..images import ORIENTATIONS, Picture
from .annotations import LabelledImage, Problem

# What a format's coordinates measure, for a photo with an EXIF rotation.
Frame = Literal["displayed", "stored", "fractions"]


def to_pixels(image: LabelledImage, size: tuple[int, int]) -> None:
    """Scale the regions in place, from fractions of this size."""
    image.size = size
    for region in image.regions:
        region.polygon = region.polygon * size


def to_displayed(image: LabelledImage, picture: Picture, frame: Frame) -> list[Problem]:
    """Move the regions in place. Where the sizes contradict the format's frame, they win."""
    if frame == "fractions":
        to_pixels(image, picture.size)
        return []

    stated, image.size = image.size, picture.size
    place, problems = str(image.path), []
    swap, mirror_x, mirror_y = ORIENTATIONS[picture.orientation]
    sizes = {"displayed": picture.size, "stored": picture.size[::-1] if swap else picture.size}
    fitting = [
        name
        for name, size in sizes.items()
        if (stated == size if stated else not _strays(image, size))
    ]
    chosen = frame if frame in fitting or not fitting else fitting[0]
    if chosen != frame:
        message = f"the labels fit the {chosen} pixels, not the {frame}; read as {chosen}"
        problems.append(Problem(place, f"has an EXIF rotation, and {message}"))
    if stated and not fitting:
        actual, labelled = ("{}x{}".format(*size) for size in (picture.size, stated))
        message = f"the sizes differ: it is {actual}, but was labelled at {labelled}"
        problems.append(Problem(place, message, fatal=True))
    if chosen == "stored" and picture.orientation != 1:
        for region in image.regions:
            points = region.polygon[:, ::-1] if swap else region.polygon
            region.polygon = np.where((mirror_x, mirror_y), picture.size - points, points)
            # A detector's own quad and angle were for the picture as it was.
            region.extra = {k: v for k, v in region.extra.items() if k not in ("quad", "angle")}
    if not fitting and not stated:
        size = "{}x{}".format(*picture.size)
        for place in _strays(image, picture.size):
            problems.append(Problem(place, f"lies mostly outside the {size} image"))
    return problems


def _strays(image: LabelledImage, size: tuple[int, int]) -> list[str]:
    def outside(points: Array) -> bool:
        x, y = (points.sum(axis=0) / max(len(points), 1)).tolist()
        return not (0 <= x <= size[0] and 0 <= y <= size[1])

    return [region.place for region in image.regions if outside(region.polygon)]
