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
    found = Detections.unordered(boxes[order], order.astype(float), (1, 1)).in_reading_order()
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
    found = Detections.unordered(boxes, np.arange(len(boxes)), (200, 200)).in_reading_order()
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
        found = Detections(box, np.ones(1), np.zeros(1, int), image.size, turned)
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


def three_words():
    boxes = np.array([[20.0 + 40 * n, 10, 30, 10, 0] for n in range(3)])
    found = Detections(boxes, np.array([0.5, 0.95, 0.99]), np.array([0, 0, 1]), (200, 100))
    found.curves[2] = np.array([[85.0, 9], [100, 5], [115, 9], [115, 15], [100, 11], [85, 15]])
    return found.classified(np.array([[1, 0], [0, 1], [0, 1]]), ["name", "price"])


@pytest.mark.parametrize("index", [slice(1, None), [2, 0], -1, np.array([True, False, True])])
def test_a_result_slices_by_numpys_rules(index):
    found = three_words()
    wanted = np.atleast_1d(np.array(found.to_dict()["detections"])[index]).tolist()
    assert found[index].to_dict()["detections"] == wanted


def test_a_result_iterates_joins_and_scales():
    found = three_words()
    assert [each.scores.item() for each in found] == [0.5, 0.95, 0.99]
    assert Detections.join([found, found[:2]]).lines == [[0, 1], [2], [3, 4]]
    for small, large in zip(found.polygons, found.scaled_to((400, 200)).polygons, strict=True):
        np.testing.assert_allclose(2 * small, large)
    entries = found.to_dict()["detections"]
    assert [(e["class"], len(e["quad"]), len(e.get("polygon", []))) for e in entries] == [
        ("name", 4, 0),
        ("price", 4, 0),
        ("price", 4, 6),
    ]
    assert found.to_instances().pred_classes.tolist() == [0, 1, 1]


def test_a_crop_is_straightened_along_its_curve():
    """Red is the distance from the arc's centre, and green the angle round it."""
    y, x = np.indices((256, 256)) + 0.5 - 128
    polar = np.dstack([np.hypot(x, y), np.degrees(np.arctan2(x, -y)) / 2 + 128, 0 * x])
    arc = -1j * np.exp(1j * np.radians(np.linspace(-80, 80, 17)))
    outline = np.concatenate([100 * arc, 70 * arc[::-1]]) + 128 + 128j
    found = Detections(
        np.ones((1, 5)), np.ones(1), np.zeros(1, int), (256, 256), polar.round().astype("B")
    )
    found.curves[0] = np.column_stack([outline.real, outline.imag])
    (crop,) = found.crops(margin=0)
    assert crop.shape == (30, 237, 3)
    assert np.abs(crop[..., 0] - np.linspace(99.5, 70.5, 30)[:, None]).max() < 2
    assert np.abs(crop[..., 1] - np.linspace(88, 168, 237)).max() < 2
