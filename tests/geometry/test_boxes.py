import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from fen_lasnet_d2.geometry.boxes import (
    boxes_to_quads,
    enclosing_boxes,
    follow_text,
    rectangles_to_boxes,
    trim_boxes,
)
from fen_lasnet_d2.geometry.overlap import iou

sides = st.floats(2, 300)
boxes = st.tuples(st.floats(1, 199), st.floats(1, 99), sides, sides, st.floats(-360, 360)).map(
    lambda box: np.array([box])
)


def test_a_positive_angle_raises_the_right_end():
    (quad,) = boxes_to_quads(np.array([[0, 0, 10, 2, 90.0]]))
    np.testing.assert_allclose(quad, [[-1, 5], [-1, -5], [1, -5], [1, 5]], atol=1e-9)


@given(boxes)
def test_every_description_is_the_same_rectangle(box):
    quads = boxes_to_quads(box)
    assert shapely.LinearRing(quads[0]).is_ccw  # With y downward, that is clockwise.
    for other in (rectangles_to_boxes(quads), enclosing_boxes(quads), follow_text(box)):
        assert iou(box, other)[0] == pytest.approx(1, abs=1e-3)


@given(boxes)
def test_the_first_edge_follows_a_long_word(box):
    (turned,) = follow_text(box)
    assert -90 < turned[4] <= 90
    if box[0, 2:4].max() > 2 * box[0, 2:4].min():
        assert turned[2] > turned[3]


def test_a_single_letter_stays_level():
    assert follow_text(np.array([[0, 0, 30, 20, 90.0]]))[0, 2:].tolist() == [20, 30, 0]


@given(boxes)
def test_trimming_only_takes_away(box):
    (quad,) = boxes_to_quads(trim_boxes(box, (200, 100)))
    middles = (quad + np.roll(quad, 1, axis=0)) / 2
    assert shapely.Polygon(boxes_to_quads(box)[0]).buffer(1e-6).contains(shapely.Polygon(quad))
    if box[0, 4] % 90 == 0:
        assert (middles > -1e-6).all() and (middles < (200.001, 100.001)).all()
