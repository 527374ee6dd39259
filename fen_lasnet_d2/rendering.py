"""Pictures made from boxes: outlines on the image, and straightened crops."""

from collections.abc import Iterable

import cv2
import numpy as np

from .geometry.boxes import Array, bounds, boxes_to_quads
from .images import Pixels

GREEN, RED, AMBER, GREY = (0, 220, 90), (240, 40, 40), (255, 170, 0), (150, 150, 150)
_FRACTION_BITS = 4


def draw_outlines(pixels: Pixels, polygons: Iterable[Array], colour: tuple[int, int, int]) -> None:
    """Draw in place, with a shadow that keeps the line visible on any ground."""
    points = [np.rint((each - 0.5) * 2**_FRACTION_BITS).astype(np.int32) for each in polygons]
    width = max(round(min(pixels.shape[:2]) / 900), 1)
    shadows = [each + 2**_FRACTION_BITS for each in points]
    cv2.polylines(pixels, shadows, True, (0, 0, 0), width, cv2.LINE_AA, _FRACTION_BITS)
    for _ in range(2):  # One pass leaves a thin smoothed line half transparent.
        cv2.polylines(pixels, points, True, colour, width, cv2.LINE_AA, _FRACTION_BITS)


def straighten(pixels: Pixels, box: Array, margin: float) -> Pixels:
    """The box's content, level and at its own size, with `margin` heights added on each side."""
    size = np.maximum(np.rint(box[2:4] + 2 * margin * box[3]), 1).astype(int)
    quad = boxes_to_quads(np.array([[*box[:2], *size, box[4]]]))
    # OpenCV cannot warp from an image with a side past 32767, so it gets only the part it needs.
    left, top, right, bottom = np.maximum(bounds(quad)[0] + (-2, -2, 3, 3), 0).astype(int)
    origin = quad[0, 0] - (left, top)
    axes = (quad[0, [1, 3]] - quad[0, 0]).T / size
    matrix = np.column_stack([axes, origin + axes @ (0.5, 0.5) - 0.5])
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    part = pixels[top:bottom, left:right]
    crop = cv2.warpAffine(part, matrix, size.tolist(), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(crop, np.uint8)
