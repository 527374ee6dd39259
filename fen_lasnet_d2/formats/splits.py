"""The fixed validation part of a training split."""

from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


def split_part(images: Sequence[T], part: str) -> list[T]:
    """Every tenth image for "val" (more of a small set), the rest for "train", else all."""
    if part not in ("train", "val"):
        return list(images)
    every = 10 if len(images) >= 100 else min(max(len(images), 2), 5)
    return [image for i, image in enumerate(images, 1) if (i % every == 0) == (part == "val")]


def evenly(items: Sequence[T], most: int) -> list[T]:
    """At most this many, spread over the whole sequence."""
    count = min(most, len(items))
    return [items[i * len(items) // count] for i in range(count)]
