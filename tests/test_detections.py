import io
import json

import numpy as np
import pytest
from helpers import matches, sign, write_lines
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from fen_lasnet_d2 import Detections


def block(left, top, rows, words=4, width=70):
    return [
        [(left + (width + 10) * i + width / 2, top + 28 * row, width, 20, 0) for i in range(words)]
        for row in range(rows)
    ]


def read(lines, degrees=0):
    """Shuffle and turn a layout. Gives the lines found and the lines meant, as word numbers."""
    boxes = np.array([box for line in lines for box in line], float)
    centres = (boxes[:, 0] + 1j * boxes[:, 1]) * np.exp(-1j * np.radians(degrees))
    boxes[:, 0], boxes[:, 1], boxes[:, 4] = centres.real, centres.imag, boxes[:, 4] + degrees
    order = np.random.default_rng(0).permutation(len(boxes))
    found = Detections.from_boxes(boxes[order], order.astype(float), (1, 1))
    numbers = iter(range(len(boxes)))
    meant = [[next(numbers) for _ in line] for line in lines]
    return [found.scores[line].tolist() for line in found.lines], meant, found


LAYOUTS = {
    "sign": block(0, 0, 3),
    "two columns": block(0, 0, 6) + block(350, 0, 6),
    "uneven columns": block(0, 0, 3) + block(350, 9, 7),
    "heading, columns, footer": (
        block(100, -40, 1, 6) + block(0, 0, 6) + block(350, 0, 4) + block(0, 200, 2, 8)
    ),
    "short heading": block(280, -40, 1, 1, 100) + block(0, 0, 5) + block(350, 0, 5),
    "table in a column": [
        *block(100, -40, 1, 6),
        *block(0, 0, 5),
        *block(350, 0, 2),
        *(line for row in (2, 3) for left in (350, 560) for line in block(left, 28 * row, 1, 1)),
    ],
    "receipt": [
        line for row in range(4) for line in block(0, 28 * row, 1, 2) + block(300, 28 * row, 1, 1)
    ],
}


@pytest.mark.parametrize("name", LAYOUTS)
@given(degrees=st.floats(-80, 80))
def test_reading_order_at_any_tilt(name, degrees):
    found, meant, _ = read(LAYOUTS[name], degrees)
    assert found == meant


def test_a_narrow_word_follows_its_line():
    found, meant, detections = read(
        [[(35, 0, 70, 20, 0), (82, 0, 6, 18, 0), (130, 0, 70, 20, 0)]], 20
    )
    assert found == meant
    assert detections.angles == pytest.approx([20] * 3)


@given(st.integers(0, 10_000))
def test_any_boxes_come_back_once_each(seed):
    rng = np.random.default_rng(seed)
    boxes = rng.uniform((0, 0, 1, 1, -180), (200, 200, 90, 40, 180), (rng.integers(0, 30), 5))
    found = Detections.from_boxes(boxes, np.arange(len(boxes)), (200, 200))
    assert sorted(found.scores) == list(range(len(boxes)))
    assert [word for line in found.lines for word in line] == list(range(len(boxes)))
    assert ((found.angles > -90) & (found.angles <= 90)).all()


def test_a_real_two_column_page(detector):
    image = Image.new("RGB", (1100, 500), "white")
    lines = write_lines(image, (40, 40, 510, 460), 22) + write_lines(
        image, (580, 40, 1060, 460), 22
    )
    found = detector(image)
    assert [matches(line, found.quads).tolist() for line in lines] == found.lines


def test_crops_are_level_whole_and_at_full_resolution():
    image, quads = sign()
    left, top, right, bottom = 48, 64, 196, 110
    assert left < quads[0][0, 0] + 3 and right > quads[0][2, 0] - 3
    wanted = np.asarray(image.crop((left, top, right, bottom))).astype(int)
    for degrees in (0, 25):
        turned = image.rotate(
            degrees, Image.Resampling.BICUBIC, center=(122, 87), fillcolor="white"
        )
        box = np.array([[122, 87, 148, 46, degrees]], float)
        found = Detections.from_boxes(box, np.ones(1), image.size, turned)
        assert np.abs(found.crops(margin=0)[0] - wanted).mean() <= (6 if degrees else 0)
        assert np.abs(found.crops(margin=0)[0][:, 1:] - wanted[:, :-1]).mean() > 10
        assert found.crops(margin=0.5)[0].shape == (92, 194, 3)


def test_every_form_of_the_result_agrees(detector):
    pixels = np.array(sign()[0])
    found, untouched = detector(pixels), pixels.copy()
    record, instances = json.loads(found.to_json()), found.to_instances()
    assert (record["height"], record["width"]) == instances.image_size == (400, 640)
    np.testing.assert_allclose([d["quad"] for d in record["detections"]], found.quads, atol=0.01)
    np.testing.assert_allclose(instances.pred_boxes.tensor[:, :2], found.quads.mean(1), atol=0.01)
    np.testing.assert_allclose(found.boxes[:, :2], found.quads.min(axis=1))
    drawn = np.asarray(Image.open(io.BytesIO(found._repr_png_())))
    assert drawn.shape == pixels.shape and (drawn != pixels).any()
    assert np.array_equal(pixels, untouched)
