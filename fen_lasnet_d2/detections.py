"""The one detections type that leaves every model."""

import io
import os
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np
from PIL import Image

from .errors import InputError
from .formats import jsonl
from .formats.annotations import LabelledImage, Region
from .geometry.boxes import Array, Indices, bounds, boxes_to_quads, follow_text
from .images import ImageSource, Pixels, read_image
from .layout.lines import group_into_lines
from .layout.reading_order import reading_order
from .rendering import GREEN, draw_outlines, straighten


@dataclass(frozen=True, eq=False)
class Detections:
    """The text in one image, in reading order, in the pixels of the image as displayed.

    Attributes:
        rotated_boxes: (N, 5): centre x and y, length, height, and degrees counter-clockwise.
        scores: (N,), from 0 to 1.
        line_numbers: (N,): the line that each is on, from 0.
        size: the image's width and height.
        source: what the detector was given. `crops` and `draw` read it again.
    """

    rotated_boxes: Array
    scores: Array
    line_numbers: Indices
    size: tuple[int, int]
    source: ImageSource | None = field(default=None, repr=False)

    @classmethod
    def from_boxes(
        cls, boxes: Array, scores: Array, size: tuple[int, int], source: ImageSource | None = None
    ) -> "Detections":
        """From (N, 5) boxes in any order and encoding."""
        boxes, lines = group_into_lines(follow_text(boxes))
        lines = reading_order(boxes, lines)
        order = [word for line in lines for word in line]
        numbers = np.repeat(np.arange(len(lines)), [len(line) for line in lines])
        return cls(boxes[order], scores[order], numbers, size, source)

    def __len__(self) -> int:
        return len(self.scores)

    @property
    def quads(self) -> Array:
        """(N, 4, 2): clockwise from the text's top-left corner."""
        return boxes_to_quads(self.rotated_boxes)

    @property
    def boxes(self) -> Array:
        """(N, 4): upright left, top, right and bottom, within the image."""
        return np.clip(bounds(self.quads), 0, self.size * 2)

    @property
    def angles(self) -> Array:
        """(N,): degrees counter-clockwise, in (-90, 90]."""
        return self.rotated_boxes[:, 4]

    @property
    def lines(self) -> list[list[int]]:
        """The indices of each line's words."""
        starts = np.flatnonzero(np.diff(self.line_numbers, prepend=-1)).tolist()
        return [list(range(*span)) for span in pairwise([*starts, len(self)])]

    def crops(self, margin: float = 0.1) -> list[Pixels]:
        """Each word, level, in RGB at full resolution, with `margin` of its height on each side."""
        pixels = self._pixels()
        return [straighten(pixels, box, margin) for box in self.rotated_boxes]

    def draw(self) -> Image.Image:
        """The image with the quads drawn on it."""
        pixels = self._pixels().copy()
        draw_outlines(pixels, self.quads, GREEN)
        return Image.fromarray(pixels)

    def to_labels(self) -> LabelledImage:
        """As the writers in `formats` take it."""
        name = os.fspath(self.source) if isinstance(self.source, str | os.PathLike) else ""
        columns = self.scores.round(4), self.angles.round(2), self.line_numbers
        regions = [
            Region(quad, score=score, extra={"angle": angle, "line": line})
            for quad, score, angle, line in zip(
                self.quads.round(2), *(column.tolist() for column in columns), strict=True
            )
        ]
        return LabelledImage(name, regions, size=self.size)

    def to_dict(self) -> dict[str, Any]:
        """What `fen-lasnet detect` writes for this image."""
        return jsonl.to_record(self.to_labels())

    def to_json(self) -> str:
        return jsonl.to_line(self.to_labels())

    def to_instances(self, rotated: bool = True) -> Any:
        """Holds `pred_boxes` (`RotatedBoxes`, or else `Boxes`), `scores`, `pred_classes`."""
        import torch
        from detectron2.structures import Boxes, Instances, RotatedBoxes

        kind, values = (RotatedBoxes, self.rotated_boxes) if rotated else (Boxes, self.boxes)
        return Instances(
            self.size[::-1],
            pred_boxes=kind(torch.tensor(values, dtype=torch.float32)),
            scores=torch.tensor(self.scores, dtype=torch.float32),
            pred_classes=torch.zeros(len(self), dtype=torch.int64),
        )

    def _repr_png_(self) -> bytes:
        """Notebooks show this inline."""
        picture, data = self.draw(), io.BytesIO()
        picture.thumbnail((1600, 1600))
        picture.save(data, "PNG")
        return data.getvalue()

    def _pixels(self) -> Pixels:
        if self.source is None:
            raise InputError("these detections were made without their image")
        return read_image(self.source)
