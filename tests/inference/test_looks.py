import cv2
import numpy as np

from fen_lasnet_d2.geometry.boxes import bounds, boxes_to_quads
from fen_lasnet_d2.inference.looks import look_with_fen


def white_boxes(pixels):
    """Stands for FEN: each white rectangle, a part of the first, and an empty slot."""
    stats = cv2.connectedComponentsWithStats(np.uint8(pixels[..., 0] == 255))[2][1:]
    rows = [[x, y, x + w, y + h, 0.9] for x, y, w, h, _ in stats]
    x, y, _, bottom, _ = rows[0]
    return np.array([*rows, [x, y, x + 5, bottom, 0.8], [1, 1, 9, 9, 0]], np.float32)


def test_fens_boxes_come_once_and_whole_from_a_view_of_many_tiles():
    pixels = np.zeros((2000, 3000, 3), np.uint8)
    wanted = [[x, y, x + 150, y + 30] for x in range(20, 2800, 170) for y in range(20, 1900, 97)]
    for left, top, right, bottom in wanted:
        pixels[top:bottom, left:right] = 255
    boxes, scores = look_with_fen(white_boxes, pixels)
    assert sorted(bounds(boxes_to_quads(boxes)).round().tolist()) == wanted
    np.testing.assert_allclose(scores, 0.9)
