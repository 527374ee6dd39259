"""The one result type, from a decoder to the user."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from .errors import InputError
from .formats import jsonl
from .formats.annotations import LabelledImage, Region
from .geometry.boxes import Array, Indices, bounds, boxes_to_quads, scale_boxes
from .geometry.outlines import Curves, edges, is_bent, no_curves, to_polygons
from .geometry.overlap import nms
from .images import ImageSource, Page, Pixels, name_of, read_image
from .layout.arrange import arrange
from .rendering import GREEN, draw_outlines, fill_outlines, straighten, unbend

# Masks and redaction take lower scores than a report, since a miss costs more than a false alarm.
COVER_THRESHOLD = 0.5
COVER_MARGIN = 0.3
_NO_LINE = -1
# The fields that have one item for each detection.
_COLUMNS = ("rotated_boxes", "scores", "line_numbers", "curves", "classes", "texts")


@dataclass(frozen=True, eq=False)
class Detections:
    """The text in one image, in the pixels of the image as displayed.

    A detector gives it in reading order. It slices as a NumPy array does, such as
    `found[found.scores > 0.9]`, and iterating gives one detection at a time.

    Attributes:
        rotated_boxes: (N, 5): centre x and y, length, height, and degrees counter-clockwise.
        scores: (N,), from 0 to 1.
        line_numbers: (N,): the line that each is on, from 0.
        size: the image's width and height.
        source: what the detector was given. `crops` and `draw` read it again.
        curves: (N,): the outline of each that bends, and None for the rest.
        classes: (N,): indices into `class_names`, or 0 from a model with one class.
        directed: the model knows which way text reads, so angles cover the full circle.
        texts: (N,): what each says, or None where it has not been read.
        unfiltered: all that was found or traced, at any score, for `mask`. A slice has none.
    """

    rotated_boxes: Array
    scores: Array
    line_numbers: Indices
    size: tuple[int, int]
    source: ImageSource | None = field(default=None, repr=False)
    curves: Curves = field(default_factory=lambda: no_curves(0), repr=False)
    classes: Indices = field(default_factory=lambda: np.zeros(0, np.intp))
    class_names: Sequence[str] = ()
    directed: bool = False
    texts: NDArray[np.object_] = field(default_factory=lambda: np.full(0, None), repr=False)
    unfiltered: "Detections | None" = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if not len(self.curves):
            object.__setattr__(self, "curves", no_curves(len(self)))
        if not len(self.classes):
            object.__setattr__(self, "classes", np.zeros(len(self), np.intp))
        if not len(self.texts):
            object.__setattr__(self, "texts", np.full(len(self), None))

    @classmethod
    def unordered(
        cls, boxes: Array, scores: Array, size: tuple[int, int], curves: Curves | None = None
    ) -> "Detections":
        """From (N, 5) boxes in any order and encoding, whose lines are not known."""
        found = cls(boxes, scores, np.full(len(scores), _NO_LINE), size)
        return found if curves is None else replace(found, curves=curves)

    @classmethod
    def empty(cls, size: tuple[int, int]) -> "Detections":
        return cls.unordered(np.zeros((0, 5)), np.zeros(0), size)

    @classmethod
    def join(cls, parts: Sequence["Detections"]) -> "Detections":
        """One or more results for one image, end to end. Their lines stay apart."""
        columns: dict[str, Any] = {
            name: np.concatenate([getattr(p, name) for p in parts]) for name in _COLUMNS
        }
        firsts = np.cumsum([0, *(part.line_numbers.max(initial=-1) + 1 for part in parts[:-1])])
        lines = columns["line_numbers"]
        lines += np.repeat(firsts, [len(part) for part in parts]) * (lines != _NO_LINE)
        unfiltered = [part.unfiltered for part in parts if part.unfiltered]
        columns["unfiltered"] = cls.join(unfiltered) if unfiltered else None
        return replace(max(parts, key=len), **columns)

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, index: Any) -> "Detections":
        chosen = np.atleast_1d(np.arange(len(self))[index])
        columns = {name: getattr(self, name)[chosen] for name in _COLUMNS}
        return replace(self, unfiltered=None, **columns)

    def __iter__(self) -> Iterator["Detections"]:
        return (self[n : n + 1] for n in range(len(self)))

    def classified(self, logits: Array, names: Sequence[str]) -> "Detections":
        """With the likeliest of each row of (N, classes) logits, if there are several."""
        if len(names) < 2:
            return self
        return replace(self, classes=logits.argmax(axis=1), class_names=tuple(names))

    def scaled_to(self, size: tuple[int, int]) -> "Detections":
        """For the same image at this width and height."""
        scaled = self.mapped(np.divide(size, self.size), np.zeros(2), size)
        return replace(scaled, unfiltered=self.unfiltered and self.unfiltered.scaled_to(size))

    def mapped(self, factors: Array, offsets: Array, size: tuple[int, int]) -> "Detections":
        """Scaled and then moved, by an x and y for all or for each, into an image of this size."""
        factors, offsets = (np.broadcast_to(each, (len(self), 2)) for each in (factors, offsets))
        boxes, curves = scale_boxes(self.rotated_boxes, factors[:, None]), self.curves.copy()
        boxes[:, :2] += offsets
        for n in np.flatnonzero(is_bent(curves)):
            curves[n] = curves[n] * factors[n] + offsets[n]
        return replace(self, rotated_boxes=boxes, curves=curves, size=size)

    def suppressed(self, priorities: Array, max_iou: float, max_inside: float) -> "Detections":
        """After non-maximum suppression, from the highest priority down."""
        return self[nms(self.rotated_boxes, priorities, max_iou, max_inside, self.curves)]

    def in_reading_order(self, right_to_left: bool = False) -> "Detections":
        """Words whose lines the model did not give are grouped by where they lie."""
        lines = self.line_numbers if (self.line_numbers != _NO_LINE).all() else None
        boxes, order, numbers = arrange(self.rotated_boxes, lines, self.directed, right_to_left)
        ordered = replace(self, rotated_boxes=boxes)[order]
        return replace(ordered, line_numbers=numbers, unfiltered=self.unfiltered)

    @property
    def page(self) -> int | None:
        """From 1, where the source is a page."""
        return self.source.number if isinstance(self.source, Page) else None

    @property
    def quads(self) -> Array:
        """(N, 4, 2): clockwise from the text's top-left corner."""
        return boxes_to_quads(self.rotated_boxes)

    @property
    def polygons(self) -> list[Array]:
        """Every outline: where text bends its top edge and its bottom edge back, else its quad."""
        return to_polygons(self.rotated_boxes, self.curves)

    @property
    def boxes(self) -> Array:
        """(N, 4): upright left, top, right and bottom, within the image."""
        upright = bounds(self.quads)
        for n in np.flatnonzero(is_bent(self.curves)):
            upright[n] = bounds(self.curves[n][None])[0]
        return np.clip(upright, 0, self.size * 2)

    @property
    def heights(self) -> Array:
        """(N,): each box's short side; where the text bends, the mean width of its outline."""
        heights = self.rotated_boxes[:, 2:4].min(axis=1)
        for n in np.flatnonzero(is_bent(self.curves)):
            heights[n] = np.hypot(*np.subtract(*edges(self.curves[n])).T).mean()
        return heights

    @property
    def angles(self) -> Array:
        """(N,): degrees counter-clockwise, in (-180, 180] if `directed`, else in (-90, 90]."""
        return self.rotated_boxes[:, 4]

    @property
    def lines(self) -> list[list[int]]:
        """The indices of each line's words."""
        starts = np.flatnonzero(np.diff(self.line_numbers, prepend=_NO_LINE - 1)).tolist()
        return [list(range(*span)) for span in pairwise([*starts, len(self)])]

    def crops(self, margin: float = 0.1) -> list[Pixels]:
        """Each word, level, in RGB at full resolution, with `margin` of its height on each side."""
        pixels = self._pixels()
        return [
            straighten(pixels, box, margin) if curve is None else unbend(pixels, curve, margin)
            for box, curve in zip(self.rotated_boxes, self.curves, strict=True)
        ]

    def draw(self) -> Image.Image:
        """The image with the outlines drawn on it."""
        pixels = self._pixels().copy()
        draw_outlines(pixels, self.polygons, GREEN)
        return Image.fromarray(pixels)

    def mask(self, margin: float = COVER_MARGIN, threshold: float = COVER_THRESHOLD) -> Pixels:
        """(height, width): 255 on text and 0 elsewhere, as `cv2.inpaint` takes it.

        Args:
            margin: added on every side, in text heights.
            threshold: doubtful text is covered too, down to this score. A slice covers only itself.
        """
        parts = [self]
        if self.unfiltered:
            parts.append(self.unfiltered[self.unfiltered.scores >= threshold])
        mask = np.zeros(self.size[::-1], np.uint8)
        for part in parts:
            fill_outlines(mask, part.polygons, margin)
        return mask

    def redact(
        self, margin: float = COVER_MARGIN, threshold: float = COVER_THRESHOLD
    ) -> Image.Image:
        """The image, black under `mask`. It carries none of the source's metadata."""
        pixels = self._pixels()
        if pixels.shape[1::-1] != self.size:
            raise InputError("is not the size that these detections are for", name_of(self.source))
        return Image.fromarray(pixels & ~self.mask(margin, threshold)[..., None])

    def to_labels(self) -> LabelledImage:
        """As the writers in `formats` take it."""
        angles = self.angles.round(2)
        columns = self.scores.round(4), np.where(angles > -180, angles, 180), self.line_numbers
        regions = [
            Region(quad, score=score, extra={"angle": angle, "line": line})
            for quad, score, angle, line in zip(
                self.quads.round(2), *(column.tolist() for column in columns), strict=True
            )
        ]
        for n in np.flatnonzero(is_bent(self.curves)):
            regions[n].extra["quad"] = regions[n].polygon
            regions[n].polygon = self.curves[n].round(2)
        for region, number in zip(regions, self.classes, strict=True) if self.class_names else ():
            region.category = self.class_names[number]
        for region, text in zip(regions, self.texts, strict=True):
            if text is not None:  # A record keeps its "text" even where nothing was legible.
                region.text = region.extra["text"] = text
        return LabelledImage(name_of(self.source) or "", regions, size=self.size, page=self.page)

    def to_dict(self) -> dict[str, Any]:
        """What `fen-lasnet detect` writes for this image."""
        return jsonl.to_record(self.to_labels())

    def to_json(self) -> str:
        return jsonl.to_line(self.to_labels())

    def to_instances(self, rotated: bool = True) -> Any:
        """Holds `pred_boxes` (`RotatedBoxes`, or else `Boxes`), `scores` and `pred_classes`.

        From a model that follows bends, it also holds `pred_polygons`, as `PolygonMasks`.
        """
        import torch
        from detectron2.structures import Boxes, Instances, PolygonMasks, RotatedBoxes

        kind, values = (RotatedBoxes, self.rotated_boxes) if rotated else (Boxes, self.boxes)
        instances = Instances(
            self.size[::-1],
            pred_boxes=kind(torch.tensor(values, dtype=torch.float32)),
            scores=torch.tensor(self.scores, dtype=torch.float32),
            pred_classes=torch.tensor(self.classes, dtype=torch.int64),
        )
        if self.directed:
            instances.pred_polygons = PolygonMasks([[each.ravel()] for each in self.polygons])
        return instances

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
