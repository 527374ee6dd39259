"""The set `scans`: scanned pages, with the teacher's lines refitted to their ink."""

import math
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from ..formats.annotations import Region
from ..geometry.boxes import Array
from ..images import Pixels
from ..pdf import open_page, transform
from ..rendering import straighten
from . import teacher
from .building import Job
from .material import PageChoice, find_pdfs, interleaved, page_choices
from .samples import MAX_PIXELS, Sample, to_grey
from .scan_labels import label_level_page

_MOST_PAGES_EACH = 3
_TEACHER_PIXELS = 1_250_000
_LEAST_LINES = 8
_MOST_SKEW = 8


def jobs(root: Path, seed: int) -> list[Job]:
    forms = find_pdfs(root / "unlabelled/scans")
    # The forms' names begin with their date, and the oldest, which are typewritten, count most.
    old = len(forms) // 10
    # Only about a third of the invoices are scans.
    sources = (forms[:old], 3), (forms[old:], 4), (find_pdfs(root / "pdfs/invoices"), 10)
    choices = interleaved(
        (page_choices(paths, _MOST_PAGES_EACH, seed), weight) for paths, weight in sources
    )
    teacher.require()
    return [partial(_label, choice) for choice in choices]


def label_scan(pixels: Pixels) -> Sample | None:
    """None for a page that is not upright, or where too little is certain."""
    zoom = min(math.sqrt(_TEACHER_PIXELS / math.prod(pixels.shape[:2])), 1)
    probability = teacher.detector()(pixels, zoom)
    skew = _skew_if_upright(pixels, teacher.line_cores(probability)[0])
    if skew is None:
        return None
    height, width = probability.shape
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), -skew, 1)
    planes: list[Any] = [
        cv2.warpAffine(plane, turn, (width, height), borderMode=cv2.BORDER_REPLICATE)
        for plane in (to_grey(pixels), probability)
    ]
    back = np.asarray(cv2.invertAffineTransform(turn), np.float64)
    words, lines = (
        [Region(transform(each.polygon, back), ignore=each.ignore) for each in regions]
        for regions in label_level_page(*planes)
    )
    is_enough = sum(not line.ignore for line in lines) >= _LEAST_LINES
    return Sample(pixels, words, lines) if is_enough else None


def _label(choice: PageChoice) -> Sample | None:
    if not (located := choice.locate()):
        return None
    with open_page(*located) as page:
        if not page.scan_scale:
            return None
        pixels = page.render(page.size(page.default_scale(MAX_PIXELS)))
    return label_scan(pixels)


def _skew_if_upright(pixels: Pixels, cores: Array) -> float | None:
    """The angle of the long lines, in degrees."""
    long = cores[cores[:, 2] > 8 * cores[:, 3]]
    long = long[np.argsort(-long[:, 2])[:12]]
    if len(long) < 3 or np.median(abs(long[:, 4])) > _MOST_SKEW:
        return None
    crops = [straighten(pixels, core, 0.7) for core in long]
    if teacher.direction_classifier()(crops).mean() > 0.45:
        return None
    return float(np.median(long[:, 4]))
