"""From each architecture's network to the (N, 5) boxes in a view of any size, and their scores."""

from collections.abc import Callable

import numpy as np

from ..decoders.lafs import Locations
from ..decoders.lasnet import Candidates, Decoding, decode
from ..geometry.boxes import Array, bounds_to_quads, rectangles_to_boxes
from ..geometry.overlap import nms
from ..images import Pixels
from .tiling import pad, scan, tiles


def look_with_lasnet(
    network: Callable[[Pixels], Candidates],
    stride: int,
    decoding: Decoding,
    pixels: Pixels,
    revise: Callable[[Locations], Locations] | None = None,
) -> tuple[Array, Array]:
    return decode(scan(pixels, network, stride), stride, decoding, revise)


def look_with_fen(network: Callable[[Pixels], Array], pixels: Pixels) -> tuple[Array, Array]:
    """`network` gives rows of left, top, right, bottom and score."""
    parts = [np.zeros((0, 5))]
    for (seen_y, own_y), (seen_x, own_x) in tiles(pixels):
        rows = network(pad(pixels[seen_y, seen_x])) + np.array(
            [seen_x.start, seen_y.start] * 2 + [0]
        )
        centres = (rows[:, :2] + rows[:, 2:4]) / 2
        own = (centres >= (own_x.start, own_y.start)) & (centres < (own_x.stop, own_y.stop))
        parts.append(rows[own.all(axis=1) & (rows[:, 4] > 0)])
    rows = np.concatenate(parts)
    boxes, scores = rectangles_to_boxes(bounds_to_quads(rows[:, :4])), rows[:, 4]
    # The network's NMS goes by IoU, which spares a box on part of a longer word.
    kept = nms(boxes, scores, max_iou=1.0, max_inside=0.7)
    return boxes[kept], scores[kept]
