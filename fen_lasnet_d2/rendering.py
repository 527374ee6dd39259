"""Pictures made from boxes: outlines on the image, masks and straightened crops."""

from collections.abc import Iterable

import cv2
import numpy as np

from .geometry.boxes import Array, bounds, boxes_to_quads
from .geometry.outlines import edges
from .images import Pixels

GREEN, RED, AMBER, GREY = (0, 220, 90), (240, 40, 40), (255, 170, 0), (150, 150, 150)
_FRACTION_BITS = 4
_THICKEST_LINE = 32767


def draw_outlines(pixels: Pixels, polygons: Iterable[Array], colour: tuple[int, int, int]) -> None:
    """Draw in place, with a shadow that keeps the line visible on any ground."""
    points = [np.rint((each - 0.5) * 2**_FRACTION_BITS).astype(np.int32) for each in polygons]
    width = max(round(min(pixels.shape[:2]) / 900), 1)
    shadows = [each + 2**_FRACTION_BITS for each in points]
    cv2.polylines(pixels, shadows, True, (0, 0, 0), width, cv2.LINE_AA, _FRACTION_BITS)
    for _ in range(2):  # One pass leaves a thin smoothed line half transparent.
        cv2.polylines(pixels, points, True, colour, width, cv2.LINE_AA, _FRACTION_BITS)


def fill_outlines(mask: Pixels, outlines: Iterable[Array], margin: float) -> None:
    """Set to 255, in place, each outline and `margin` of its height around it."""
    for outline in outlines:  # One call for all would leave their overlaps empty.
        top, bottom = edges(outline)
        length, height = (np.hypot(*each.T) for each in (np.diff(top, axis=0), bottom - top))
        reach = margin * min(length.sum(), height.mean())
        points = [np.rint((outline - 0.5) * 2**_FRACTION_BITS).astype(np.int32)]
        cv2.fillPoly(mask, points, [255], shift=_FRACTION_BITS)
        width = int(np.clip(2 * reach + 1, 1, _THICKEST_LINE))
        cv2.polylines(mask, points, True, [255], width, shift=_FRACTION_BITS)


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


def unbend(pixels: Pixels, outline: Array, margin: float) -> Pixels:
    """As `straighten`, along an outline that is a top edge and a bottom edge back."""
    top, bottom = edges(outline)
    height = np.hypot(*(bottom - top).T).mean()
    passed = np.cumsum(np.hypot(*np.diff(top + bottom, axis=0, prepend=[top[0] + bottom[0]]).T / 2))
    size = np.maximum(np.rint(np.add((passed[-1], height), 2 * margin * height)), 1).astype(int)
    along = np.arange(size[0]) + 0.5 - (size[0] - passed[-1]) / 2
    down = (np.arange(size[1]) + 0.5 - size[1] / 2) / height + 0.5
    # The margins at both ends carry on from the first and last stretches.
    stretch = np.clip(np.searchsorted(passed, along) - 1, 0, len(passed) - 2)
    share = ((along - passed[stretch]) / np.maximum(np.diff(passed), 1e-6)[stretch])[:, None]
    top, bottom = (e[stretch] + share * (e[stretch + 1] - e[stretch]) for e in (top, bottom))
    places = top + down[:, None, None] * (bottom - top) - 0.5
    corner, far = np.maximum(
        bounds(places.reshape(1, -1, 2)).reshape(2, 2) + np.array([[-2], [3]]), 0
    ).astype(int)
    part, places = pixels[corner[1] : far[1], corner[0] : far[0]], (places - corner).astype("f")
    crop = cv2.remap(
        part, places[..., 0], places[..., 1], cv2.INTER_CUBIC, None, cv2.BORDER_REPLICATE
    )
    return np.asarray(crop, np.uint8)
