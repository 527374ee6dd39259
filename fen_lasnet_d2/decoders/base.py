"""The one seam between architectures: from a network's output to `Detections`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

import numpy as np

from ..detections import Detections
from ..errors import InputError
from ..geometry.boxes import Array, Mask, box_bounds

DECODERS: dict[str, type["Decoder"]] = {}
# How far a tile sees past the part that it answers for.
TILE_CONTEXT = 128
# How far an exported graph may stray from PyTorch.
TOLERANCE = 1e-2


class Candidates(NamedTuple):
    """What a network predicts at the places that may hold text.

    The values do not depend on where the points are, so tiles are joined by moving the points.
    """

    points: Array  # (N, 2): x and y in pixels
    values: Array  # (N, C): the decoder's own

    @classmethod
    def join(cls, parts: Sequence["Candidates"]) -> "Candidates":
        return cls(*map(np.concatenate, zip(*parts, strict=True))) if parts[1:] else parts[0]

    def take(self, wanted: Mask) -> "Candidates":
        return self if wanted.all() else Candidates(self.points[wanted], self.values[wanted])


class TextSizes(NamedTuple):
    """Where there seems to be text, legible or not, and how tall it is."""

    bounds: Array  # (N, 4): left, top, right and bottom
    heights: Array  # (N,)

    @classmethod
    def none(cls) -> "TextSizes":
        return cls(np.zeros((0, 4)), np.zeros(0))

    @property
    def centres(self) -> Array:
        return (self.bounds[:, :2] + self.bounds[:, 2:]) / 2

    def take(self, wanted: Mask) -> "TextSizes":
        return TextSizes(self.bounds[wanted], self.heights[wanted])


@dataclass(frozen=True, kw_only=True)
class Decoder(ABC):
    """A frozen dataclass, whose fields are saved in `model.json`. Subclassing registers it.

    Attributes:
        classes: the names of the kinds of text that the model tells apart, if several.
    """

    # What `model.json` calls it.
    architecture: ClassVar[str]
    # The name of the graph's output, and then those of its axes that vary, after the batch.
    output: ClassVar[Sequence[str]] = ("maps", "rows", "columns")

    classes: Sequence[str] = ()

    @property
    def class_channels(self) -> int:
        """One class needs none."""
        return len(self.classes) if len(self.classes) > 1 else 0

    def __init_subclass__(cls) -> None:
        if "architecture" in vars(cls):
            DECODERS[cls.architecture] = cls

    def fits(self, output: Array, tile: Sequence[int]) -> bool:
        """Whether the graph's output for a tile of this shape is what this decoder reads."""
        return True

    @abstractmethod
    def select(self, output: Array) -> Candidates:
        """From the graph's output for one tile. It must copy what it keeps."""

    @abstractmethod
    def decode(self, candidates: Candidates, size: tuple[int, int]) -> Detections:
        """The text in a picture of this width and height, in any order."""

    def text_sizes(self, candidates: Candidates, found: Detections) -> TextSizes:
        """What guides the choice of scales. `found` is what `decode` gave, at every score."""
        return TextSizes(box_bounds(found.rotated_boxes), found.heights)

    def traces(self, candidates: Candidates, found: Detections) -> TextSizes:
        """All that may be text, however faint. Masks cover what no box accounts for."""
        return self.text_sizes(candidates, found)

    def taller_than(self, candidates: Candidates, height: float) -> Candidates:
        """May drop those of text under this height, to save decoding what will not be used."""
        return candidates

    @property
    def text_mask(self) -> Callable[[Array], Mask] | None:
        """For dense maps out of a 1x1 convolution: where int8 must follow float32 most closely."""
        return None

    def at_level(self, level: str) -> Self:
        raise InputError(f"this model has one level, so {level!r} cannot be chosen")

    def agree(self, got: Array, wanted: Array) -> bool:
        """Whether two runtimes' outputs are the same but for rounding."""
        return got.shape == wanted.shape and np.allclose(got, wanted, TOLERANCE, TOLERANCE)
