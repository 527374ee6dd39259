"""Stacked letters, diagonal words and very long lines, with the shipped models."""

import cv2
import numpy as np
import pytest
from helpers import WORDS, hmean, matches, write
from PIL import Image, ImageFont

from fen_lasnet_d2 import TextDetector
from fen_lasnet_d2.geometry.boxes import bounds, bounds_to_quads


def turned(image, quads, degrees):
    matrix = cv2.getRotationMatrix2D(np.divide(image.size, 2), degrees, 1)
    pixels = cv2.warpAffine(np.asarray(image), matrix, image.size, borderValue=[255] * 3)
    return pixels, np.array(quads) @ matrix[:, :2].T + matrix[:, 2]


@pytest.mark.parametrize("size", [24, 64])
def test_stacked_letters_are_one_word(detector, size):
    image, font, quads = Image.new("RGB", (640, 480), "white"), ImageFont.load_default(size), []
    for column, word in enumerate(["HOTEL", "OPEN", "MARKET"], 1):
        letters = [
            write(image, letter, (160 * column - font.getlength(letter) / 2, 50 + row * size), size)
            for row, letter in enumerate(word)
        ]
        quads += list(bounds_to_quads(bounds(np.concatenate(letters)[None])))
    assert hmean(quads, detector(image).quads) == 1


def test_there_is_no_dip_at_45_degrees(detector):
    """A box's encoding changes there, so recall is compared with that to either side."""
    image = Image.new("RGB", (560, 560), "white")
    places = [(x, y) for y in range(130, 420, 60) for x in (140, 300)]
    quads = [write(image, word, place, 30) for word, place in zip(WORDS, places, strict=True)]

    def recall(*angles):
        views = (turned(image, quads, quarter + a) for quarter in range(0, 360, 90) for a in angles)
        return np.mean([matches(truths, detector(pixels).quads) >= 0 for pixels, truths in views])

    assert recall(44, 45, 46) >= max(recall(30, 60) - 0.05, 0.85)


@pytest.mark.parametrize("degrees", [0, 5, 30])
def test_a_line_thirty_times_as_long_as_high_is_one_box_to_both_ends(degrees):
    image = Image.new("RGB", (960, 600), "white")
    quad = write(image, "".join(WORDS).upper()[:43], (60, 280), 32)
    length, height = quad[2] - quad[0]
    pixels, (truth,) = turned(image, [quad], degrees)
    (found,) = TextDetector("lines")(pixels).quads
    assert length > 29 * height and np.abs(found - truth).max() < height
