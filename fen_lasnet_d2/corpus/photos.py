"""The sets `cartons` and `backgrounds`: photos with the teacher's lines, and photos with none."""

import math
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from ..formats.annotations import Region
from ..formats.ink import erase, grown
from ..geometry.boxes import Array, box_bounds, boxes_to_quads
from ..images import Picture, Pixels
from . import teacher
from .building import Job
from .material import find_photos, interleaved, shuffled
from .samples import Sample, to_grey, to_regions

_MOST_PIXELS = 400_000
_CARTON_TEACHER_PIXELS = 410_000
_BACKGROUND_TEACHER_PIXELS = 200_000
_BACKGROUND_WEIGHTS = {"nature": 5.2, "houses": 8, "produce": 4.8}
# The teacher takes many an animal for one huge letter, which makes it a good hard negative.
_THICKEST_CORE_IN_NATURE = 48

_SURE_SCORE = 0.6
_LEAST_HEIGHT = 6
# How far a line's ink reaches past its core, in the core's area over its perimeter.
_TIGHT_REACH = 1.08
_PRINT_CELL = 8
_BUSY = 15


def carton_jobs(root: Path, seed: int) -> list[Job]:
    paths = shuffled(find_photos(root / "unlabelled/cartons"), seed)
    teacher.require()
    return [partial(_label_carton, path) for path in paths]


def background_jobs(root: Path, seed: int) -> list[Job]:
    queues: list[tuple[list[Job], float]] = []
    for name, weight in _BACKGROUND_WEIGHTS.items():
        paths = shuffled(find_photos(root / "backgrounds" / name), seed)
        thickest = _THICKEST_CORE_IN_NATURE if name == "nature" else math.inf
        queues.append(([partial(_label_background, path, thickest) for path in paths], weight))
    teacher.require()
    return interleaved(queues)


def _label_background(path: Path, thickest_core: float) -> Sample:
    pixels, original, probability = _show_teacher(path, _BACKGROUND_TEACHER_PIXELS)
    regions = to_regions(teacher.weak_areas(probability, thickest_core), ignore=True)
    return Sample(pixels, regions, regions, original)


def _label_carton(path: Path) -> Sample | None:
    pixels, original, probability = _show_teacher(path, _CARTON_TEACHER_PIXELS)
    boxes, scores = teacher.line_cores(probability)
    boxes[:, 2:4] += (_TIGHT_REACH * boxes[:, 2] * boxes[:, 3] / boxes[:, 2:4].sum(axis=1))[:, None]
    # A squat or steep box is as often a logo, or pieces of several lines.
    is_sure = (scores > _SURE_SCORE) & (boxes[:, 3] >= _LEAST_HEIGHT)
    is_sure &= (boxes[:, 2] > 1.4 * boxes[:, 3]) & (abs(boxes[:, 4]) < 60)
    if not is_sure.any():
        return None
    sure = box_bounds(boxes[is_sure])
    rest = probability.copy()
    erase(rest, sure)
    doubtful = np.concatenate(
        [
            grown(box_bounds(boxes[~is_sure]), 4.0, 3.0),
            teacher.weak_areas(rest),
            _small_print(pixels, sure),
        ]
    )
    dont_care = to_regions(doubtful, ignore=True)
    lines = [Region(quad) for quad in boxes_to_quads(boxes[is_sure])]
    words = to_regions(grown(sure, 2.0, 2.0), ignore=True)
    return Sample(pixels, words + dont_care, lines + dont_care, original)


def _show_teacher(path: Path, teacher_pixels: int) -> tuple[Pixels, Path | None, Array]:
    """The photo, its file if that can serve as it is, and the teacher's probabilities."""
    picture = Picture(path)
    scale = min(math.sqrt(_MOST_PIXELS / math.prod(picture.size)), 1)
    pixels = picture.resized(picture.scaled_size(scale))
    zoom = max(math.sqrt(teacher_pixels / math.prod(pixels.shape[:2])), 1)
    can_serve = scale == 1 and picture.orientation == 1
    return pixels, path if can_serve else None, teacher.detector()(pixels, zoom)


def _small_print(pixels: Pixels, known: Array) -> Array:
    """Boxes over fine detail in both directions, which may be print too small for the teacher."""
    grey = to_grey(pixels).astype(np.float32)
    across, down = (np.abs(cv2.Sobel(grey, cv2.CV_32F, *order)) for order in ((2, 0), (0, 2)))
    detail = np.minimum(across, down)
    erase(detail, known)
    cells = math.ceil(grey.shape[1] / _PRINT_CELL), math.ceil(grey.shape[0] / _PRINT_CELL)
    is_busy = cv2.resize(cv2.blur(detail, (7, 7)), cells, interpolation=cv2.INTER_AREA) > _BUSY
    rows, columns = np.nonzero(np.diff(is_busy, axis=1, prepend=False, append=False))
    runs = np.column_stack([columns[::2], rows[::2], columns[1::2], rows[::2] + 1])
    return grown(runs * np.tile(np.divide(grey.shape[::-1], cells), 2), 3.0, 3.0)
