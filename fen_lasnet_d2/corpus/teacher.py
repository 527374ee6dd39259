"""The teacher, RapidOCR's detector, and what its probability map says."""

from functools import cache

import cv2
import numpy as np

from ..formats.ink import blobs, grown
from ..geometry.boxes import Array, enclosing_boxes, follow_text
from ..images import Pixels
from ..rapid import Detector, DirectionClassifier

_CORE = 0.3
_WEAK = 0.08


# One thread each, since every core has a process of its own.
@cache
def detector() -> Detector:
    return Detector(threads=1)


@cache
def direction_classifier() -> DirectionClassifier:
    return DirectionClassifier(threads=1)


def require() -> None:
    """Fail once, before a set is begun, and not for each of its images."""
    detector()


def line_cores(probability: Array) -> tuple[Array, Array]:
    """The (N, 5) boxes of the lines' shrunk cores, and a score for each.

    The score is the mean probability in the box, so a core that bends or forks scores low.
    """
    mask = (probability > _CORE).view(np.uint8)
    outlines = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    boxes = follow_text(enclosing_boxes([each[:, 0] + 0.5 for each in outlines]))
    boxes[:, 2:4] += 1
    masses = np.array([_mass(probability, each) for each in outlines])
    return boxes, masses / (boxes[:, 2] * boxes[:, 3])


def weak_areas(probability: Array, thickest: float = np.inf) -> Array:
    """Upright boxes around whatever the teacher even weakly takes for text.

    Args:
        thickest: in pixels; cores that are larger both ways are passed over.
    """
    cores = blobs((probability > _WEAK).view(np.uint8), (5, 3))
    cores = cores[(cores[:, 2:] - cores[:, :2]).min(axis=1) <= thickest]
    reach = np.clip((cores[:, 2:] - cores[:, :2]).min(axis=1), 5, 24)
    return grown(cores, 1.5 * reach, reach)


def _mass(probability: Array, outline: Pixels) -> float:
    left, top, width, height = cv2.boundingRect(outline)
    inside = np.zeros((height, width), np.uint8)
    cv2.fillPoly(inside, [outline], (1,), offset=(-left, -top))
    return float((probability[top : top + height, left : left + width] * inside).sum())
