"""The set `receipts`: SROIE's training split, with words cut from its lines."""

import math
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from ..formats.annotations import LabelledImage, Region
from ..formats.ink import blobs, grown
from ..formats.listing import natural_order
from ..formats.reading import read_set
from ..geometry.boxes import Array, Mask, bounds
from ..images import Picture, Pixels
from .building import Job
from .material import missing
from .rows import Row, darkness, unlabelled_writing, without_rules
from .samples import MAX_PIXELS, Sample, to_grey, to_regions

_FAINT_INK = 40


def jobs(root: Path, seed: int) -> list[Job]:
    folder = root / "sroie/train"
    if not folder.is_dir():
        raise missing("receipts", folder)
    images = sorted(read_set(folder).images, key=lambda image: natural_order(image.name))
    return [partial(_label, image.path, image) for image in images if image.path]


def _label(path: Path, image: LabelledImage) -> Sample:
    picture = Picture(path)
    scale = min(math.sqrt(MAX_PIXELS / math.prod(picture.size)), 1)
    pixels = picture.resized(picture.scaled_size(scale))
    lines = [Region(line.polygon * scale, line.text, line.ignore) for line in image.regions]
    boxes = bounds(np.reshape([line.quad() for line in lines], (-1, 4, 2)))
    em = float(np.median(boxes[:, 3] - boxes[:, 1])) if lines else 24.0
    dark = darkness(to_grey(pixels), em)
    words = [
        word
        for line, box in zip(lines, boxes, strict=True)
        for word in _words_in(dark, box, line) or to_regions([grown(box, 2.0, 2.0)], ignore=True)
    ]
    ink = without_rules((dark > _FAINT_INK).view(np.uint8), em)[0]
    dont_care = to_regions(unlabelled_writing(ink, boxes, em), ignore=True)
    return Sample(pixels, words + dont_care, lines + dont_care)


def _words_in(dark: Pixels, box: Array, line: Region) -> list[Region]:
    """Empty unless the ink bears out the transcription's words."""
    tokens = line.text.split()
    marks = _marks_in(dark, box)
    if line.ignore or not tokens or not len(marks):
        return []
    row = Row.of_marks(marks)
    left, top, right, bottom = row.box()
    is_whole = max(left - box[0], box[2] - right) < 0.6 * row.em
    if not is_whole or row.em < 0.55 * (box[3] - box[1]) or bottom - top > 1.7 * row.em:
        return []
    spaces = _spaces(row, tokens)
    return [] if spaces is None else to_regions(row.boxes(spaces))


def _marks_in(dark: Pixels, box: Array) -> Array:
    """The pieces of ink that belong to a line, whose box may cut them or take in its neighbours."""
    height = box[3] - box[1]
    left, top, right, bottom = np.maximum(grown(box, 0.3 * height, 0.25 * height), 0).astype(int)
    crop = dark[top:bottom, left:right]
    if not crop.size:
        return np.empty((0, 4))
    # Thermal print fades from line to line, so each has its own threshold.
    level = 0.85 * cv2.threshold(crop, 0, 1, cv2.THRESH_OTSU)[0]
    marks = blobs(without_rules((crop > level).view(np.uint8), height)[0]) + (left, top) * 2
    centres, sides = (marks[:, :2] + marks[:, 2:]) / 2, marks[:, 2:] - marks[:, :2]
    is_inside = ((centres > box[:2]) & (centres < box[2:])).all(axis=1)
    is_neighbour = (marks[:, 3] < box[1] + 0.3 * height) & (marks[:, 1] < box[1])
    is_neighbour |= (marks[:, 1] > box[3] - 0.2 * height) & (marks[:, 3] > box[3])
    return marks[is_inside & ~is_neighbour & (sides.prod(axis=1) > 2)]


def _spaces(row: Row, tokens: list[str]) -> Mask | None:
    """The widest gaps, if they stand out, and lie where the lengths of the words put them."""
    count = len(tokens) - 1
    if count > len(row.gaps):
        return None
    widths = np.append(np.sort(row.gaps)[::-1], 0)
    pitch = (row.clusters[-1, 2] - row.clusters[0, 0]) / len(" ".join(tokens))
    # The transcription leaves out some spaces, above all beside a colon.
    if widths[count] > 0.95 * pitch:
        return None
    if count and widths[count - 1] < max(1.2 * widths[count] + 1, 0.18 * row.em):
        return None
    spaces = row.gaps > widths[count]
    lengths = np.array([part.clusters[-1, 2] - part.clusters[0, 0] for part in row.split(spaces)])
    letters = np.array([len(token) for token in tokens])
    expected = letters * lengths.sum() / letters.sum()
    return spaces if (abs(lengths - expected) < pitch + 0.25 * expected).all() else None
