import cv2
import numpy as np

from fen_lasnet_d2.decoders import FENDecoder
from fen_lasnet_d2.images import Picture
from fen_lasnet_d2.inference.search import find_text
from fen_lasnet_d2.zoo.settings import SearchSettings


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
    decoder, search = FENDecoder(), SearchSettings(0.5, long_side=3000)
    found = find_text(
        Picture(pixels), lambda view: decoder.select(white_boxes(view)), decoder, search
    )
    assert sorted(found.boxes.round().tolist()) == wanted
    np.testing.assert_allclose(found.scores, 0.9)


def test_a_word_that_is_longer_than_two_tiles_share_comes_whole():
    pixels = np.zeros((2000, 3000, 3), np.uint8)
    pixels[5::400, 5::400] = 100  # No tile is blank.
    wanted = [[700, 300, 1400, 380], [800, 1500, 2500, 1580]]
    for left, top, right, bottom in wanted:
        pixels[top:bottom, left:right] = 255

    def network(view):
        return decoder.select(white_boxes(view) if view.max() == 255 else np.zeros((0, 5)))

    decoder = FENDecoder()
    found = find_text(Picture(pixels), network, decoder, SearchSettings(0.5, long_side=3000))
    assert sorted(found.boxes.round().tolist()) == wanted
