"""`lines` and `fen`, with default settings. The other tests here use `words`."""

import numpy as np
import pytest
from detectron2.engine import DefaultPredictor
from helpers import hmean, matches, sign, write, write_lines
from PIL import Image

from fen_lasnet_d2 import TextDetector, get_config
from fen_lasnet_d2.geometry.boxes import bounds, bounds_to_quads, boxes_to_quads
from fen_lasnet_d2.modeling.instances import rotated_boxes


@pytest.fixture(scope="module", params=["lines", "fen"])
def shipped(request):
    return TextDetector(request.param)


def truths(detector, lines):
    if detector.folder.name == "fen":
        return [quad for line in lines for quad in line]
    return [bounds_to_quads(bounds(np.concatenate(line)[None]))[0] for line in lines]


@pytest.mark.parametrize(
    ("size", "font_size"), [((640, 400), 44), ((1900, 60), 28), ((720, 7200), 30)]
)
def test_a_sign_a_subtitle_and_a_screenshot(shipped, size, font_size):
    image = Image.new("RGB", size, "white")
    lines = write_lines(image, (30, 10, min(size[0], 900) - 30, size[1]), font_size, 2.5)
    assert hmean(truths(shipped, lines), shipped(image).quads) > 0.95


def test_one_word_filling_a_photo(shipped):
    image = Image.new("RGB", (4000, 3000), (40, 90, 160))
    assert hmean([write(image, "EXIT", (250, 400), 1700, "white")], shipped(image).quads) == 1


@pytest.mark.parametrize("size", [(1, 1), (15, 15), (4000, 1), (20, 20), (800, 600)])
def test_nothing_is_found_in_noise(shipped, size):
    assert not len(shipped(np.random.default_rng(0).integers(0, 256, (*size, 3), np.uint8)))


def test_fen_finds_more_words_than_it_has_proposals():
    image = Image.new("RGB", (2480, 3508), "white")
    quads = np.concatenate(write_lines(image, (100, 100, 2380, 3400), 28, 1.7))
    assert (
        len(quads) > 1500 and np.mean(matches(quads, TextDetector("fen")(image).quads) >= 0) > 0.95
    )


@pytest.mark.parametrize("grain", [0, 30], ids=["scanned", "photographed"])
def test_the_long_lines_of_a_page_are_whole_and_level(grain):
    image = Image.new("RGB", (1500, 1900), "white")
    detector = TextDetector("lines")
    wanted = truths(detector, write_lines(image, (80, 80, 1340, 1820), 20, 1.5))
    noise = np.random.default_rng(0).integers(0, grain + 1, (1900, 1500, 1), np.uint8)
    found = detector(np.asarray(image) // 5 * 4 + noise)
    assert hmean(wanted, found.quads) == 1 and np.abs(found.angles).max() < 0.2


def test_every_back_end_gives_the_same_boxes(shipped):
    name, pixels = shipped.folder.name, np.asarray(sign()[0])
    wanted = TextDetector(name, precision="float32")(pixels).quads
    predictor = DefaultPredictor(get_config(f"{name}.yaml", ["MODEL.DEVICE", "cpu"]))
    boxes = predictor(pixels[..., ::-1])["instances"].pred_boxes
    assert len(wanted) and hmean(wanted, boxes_to_quads(rotated_boxes(boxes)), 0.98) == 1
    np.testing.assert_allclose(TextDetector(name, "torch")(pixels).quads, wanted, atol=0.5)
    assert hmean(wanted, shipped(pixels).quads, 0.7) == 1
