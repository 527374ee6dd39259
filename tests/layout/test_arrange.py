"""Each layout is a list of lines in reading order, and each line a list of its words' boxes."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fen_lasnet_d2.geometry.boxes import boxes_to_quads, rectangles_to_boxes
from fen_lasnet_d2.layout.arrange import arrange

PITCH = 28


def line(left, y, length, height=20, space=6):
    """Words of uneven lengths, so that their spaces do not line up from row to row."""
    rng = np.random.default_rng(abs(round(31 * left + 7 * y)))
    shares = rng.uniform(0.6, 1.4, max(round(length / height / 3.5), 1))
    widths = shares / shares.sum() * (length + space) - space
    starts = left + np.cumsum(widths + space) - widths - space
    return [(x + width / 2, y, width, height, 0) for x, width in zip(starts, widths, strict=True)]


def prose(left, top, rows, length=360):
    return [line(left, top + PITCH * row, length) for row in range(rows)]


def table(top, rows, *columns):
    """A column is its left edge, and its cells' lengths, which repeat."""
    return [
        line(left, top + PITCH * row, lengths[row % len(lengths)])
        for row in range(rows)
        for left, *lengths in columns
    ]


def hanging(x, length):
    return [(x, length / 2, length, 20, -90)]


RECEIPT = table(0, 12, (0, 12), (50, 260, 180, 300, 280), (480, 60, 50))
LAYOUTS = {
    "receipt": RECEIPT,
    "wide cells": table(0, 6, (0, 150, 190), (300, 200, 140, 170), (600, 160, 180)),
    "long cells far apart": table(0, 5, (0, 240), (600, 240)),
    "three columns": prose(0, 0, 6) + prose(400, 0, 6) + prose(800, 0, 4),
    "narrow gutter": prose(0, 0, 8) + prose(374, 0, 8),
    "margin numbers": table(0, 8, (-50, 20), (0, 360)) + table(0, 8, (420, 20), (470, 360)),
    "numbers outside": table(0, 8, (-50, 20), (0, 360)) + table(0, 8, (400, 360), (790, 20)),
    "heading and footer": [
        line(100, -50, 500),
        *prose(0, 0, 5),
        *prose(400, 0, 5),
        line(0, 190, 90),
        line(730, 190, 30),
    ],
    "spaced heading over the gutter": [
        [(270, -40, 150, 30, 0)],
        [(490, -40, 150, 30, 0)],
        *prose(0, 0, 5),
        *prose(400, 0, 5),
    ],
    "a heading to each column": [
        line(0, -40, 120, 30),
        *prose(0, 0, 5),
        line(400, -40, 120, 30),
        *prose(400, 0, 5),
    ],
    "table between columns": [
        *prose(0, 0, 4),
        *prose(400, 0, 4),
        *table(130, 3, (0, 80), (300, 150), (600, 60)),
        *prose(0, 240, 4),
        *prose(400, 240, 4),
    ],
    "letterhead over a table": [
        *prose(0, 0, 5, 150),
        *prose(500, 13, 5, 150),
        *table(240, 3, (0, 200, 140), (500, 130)),
    ],
    "note in the margin": [[(-60, 160, 300, 20, 90)], *RECEIPT],
}


def flatten(lines):
    boxes = np.array([box for words in lines for box in words], float)
    return boxes, np.repeat(np.arange(len(lines)), [len(words) for words in lines])


def turned(boxes, degrees):
    centres = (boxes[:, 0] + 1j * boxes[:, 1]) * np.exp(-1j * np.radians(degrees))
    angles = 180 - (180 - boxes[:, 4] - degrees) % 360
    return np.column_stack([centres.real, centres.imag, boxes[:, 2:4], angles])


def assert_read_in_order(boxes, line_ids, lines_given=True, **options):
    shuffled = np.random.default_rng(0).permutation(len(boxes))
    names = 1000 - 3 * line_ids[shuffled] if lines_given else None
    _, order, numbers = arrange(boxes[shuffled], names, **options)
    assert shuffled[order].tolist() == list(range(len(boxes)))
    assert numbers.tolist() == line_ids.tolist()


@pytest.mark.parametrize("name", LAYOUTS)
@pytest.mark.parametrize("lines_given", [True, False])
def test_a_page_is_read_in_its_own_frame(name, lines_given):
    boxes, line_ids = flatten(LAYOUTS[name])
    for degrees in (0, 2, -25, 47, 90, 180, -90, -133):
        assert_read_in_order(turned(boxes, degrees), line_ids, lines_given, directed=True)
    assert_read_in_order(turned(boxes, 7), line_ids, lines_given)


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_mirrored_page_is_read_from_the_right(name):
    boxes, line_ids = flatten(LAYOUTS[name])
    assert_read_in_order(boxes * (-1, 1, 1, 1, 1), line_ids, directed=True, right_to_left=True)


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_detector_s_small_errors_change_nothing(name):
    boxes, line_ids = flatten(LAYOUTS[name])
    for seed in range(10):
        noise = np.random.default_rng(seed).normal(0, (0.8, 0.8, 1, 1, 0.5), boxes.shape)
        assert_read_in_order(boxes + noise, line_ids, directed=True)


def test_a_receipt_in_perspective_keeps_its_prices():
    boxes, line_ids = flatten(RECEIPT)
    quads = boxes_to_quads(boxes) - (0, 150)
    assert_read_in_order(
        rectangles_to_boxes(quads / (1 + quads[..., :1] / 2000)), line_ids, directed=True
    )


@pytest.mark.parametrize("directed", [True, False])
def test_vertical_text_goes_from_the_right_and_hanging_signs_from_the_left(directed):
    columns = [hanging(-32 * n, 300 - 40 * (n % 2)) for n in range(6)]
    assert_read_in_order(*flatten(columns), directed=directed)
    assert_read_in_order(*flatten([hanging(120 * n, 150) for n in range(3)]), directed=directed)


@pytest.mark.parametrize("side", [1, -1])
def test_words_go_round_a_seal(side):
    turns = np.radians([-130, -70, -10, 55, 125])
    x, y = 100 * np.sin(turns), -side * 100 * np.cos(turns)
    boxes = np.column_stack([x, y, [80] * 5, [20] * 5, -side * np.degrees(turns)])
    assert_read_in_order(boxes, np.zeros(5, int), directed=True)


@pytest.mark.parametrize("line_ids", [None, np.zeros(3, int)])
def test_a_narrow_word_is_encoded_along_its_line(line_ids):
    boxes = np.array([(35, 0, 70, 20, 0), (82, 0, 6, 18, 0), (130, 0, 70, 20, 0)], float)
    assert arrange(boxes, line_ids)[0] == pytest.approx(boxes)


@settings(derandomize=True, deadline=None)
@given(st.integers(0, 10_000), st.booleans(), st.booleans(), st.booleans())
def test_any_boxes_come_back_once_each(seed, lines_given, directed, right_to_left):
    rng = np.random.default_rng(seed)
    boxes = rng.uniform((0, 0, 0, 0, -180), (600, 400, 300, 30, 180), (rng.integers(0, 60), 5))
    boxes[:, 4] *= seed % 2
    boxes = boxes.round(-(seed % 3))  # Coarse values give ties, and boxes with no area.
    line_ids = rng.integers(0, 40, len(boxes)) if lines_given else None
    with np.errstate(divide="raise", invalid="raise"):
        same, order, numbers = arrange(boxes, line_ids, directed, right_to_left)
    assert sorted(order) == list(range(len(boxes)))
    assert set(np.diff(numbers, prepend=-1)) <= {0, 1}
    assert np.array_equal(same[:, :2], boxes[:, :2])
    assert np.array_equal(np.sort(same[:, 2:4]), np.sort(boxes[:, 2:4]))
    if directed:
        assert np.array_equal(same, boxes)
    if lines_given:
        assert len(set(zip(line_ids[order], numbers, strict=True))) == len(set(line_ids))


@settings(derandomize=True, deadline=None)
@given(st.integers(0, 10_000))
def test_any_table_of_short_cells_is_read_by_row(seed):
    rng = np.random.default_rng(seed)
    widths = rng.uniform(15, 210, rng.integers(2, 7))
    lefts = np.cumsum(widths + rng.uniform(30, 200, len(widths))) - widths
    columns = [(x, *rng.uniform(0.4, 1, 5) * w) for x, w in zip(lefts, widths, strict=True)]
    cells = [cell for cell in table(0, rng.integers(4, 15), *columns) if rng.random() < 0.95]
    assert_read_in_order(*flatten(cells), directed=True)
