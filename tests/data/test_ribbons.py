import numpy as np
import pytest
import shapely
from helpers import arc
from hypothesis import given
from hypothesis import strategies as st

from fen_lasnet_d2.data.line_labels import join_words
from fen_lasnet_d2.data.ribbons import cut, fit_boxes, fit_ribbons
from fen_lasnet_d2.geometry.boxes import bounds, bounds_to_quads, boxes_to_quads


def ribbons(polygons, classes=None, directed=False):
    return fit_ribbons(list(polygons), np.array(classes or [0] * len(polygons), int), directed)


def union(text):
    return shapely.union_all(shapely.polygons(text.quads))


def test_a_curved_word_is_dont_care_as_a_box():
    outline = arc((0, 0), 90, 20, 0, 180, 7)
    assert fit_boxes([outline, outline[:7]], np.zeros(2, int))[1].tolist() == [-1, 0]


@given(st.integers(0, 9), st.floats(-180, 180), st.floats(90, 270))
def test_a_chain_is_found_from_whichever_corner_the_polygon_starts_at(shift, start, sweep):
    outline = arc((0, 0), 90, 20, start, sweep, 5)
    text = ribbons([np.roll(outline, shift, axis=0)])
    assert union(text).symmetric_difference(shapely.Polygon(outline)).area < 1e-6
    assert len(text.quads) == 4 and np.all(text.sides()[1] < 20.001)


@given(st.integers(0, 3), st.floats(-40, 40))
def test_level_text_reads_to_the_right_unless_its_set_says_otherwise(shift, degrees):
    quad = boxes_to_quads(np.array([[0, 0, 80, 20, degrees]]))[0]
    given_quad = np.roll(quad, shift, axis=0)
    assert np.array_equal(ribbons([given_quad]).quads[0], quad) and ribbons([given_quad]).directed
    assert np.array_equal(ribbons([given_quad], directed=True).quads[0], given_quad)


def test_a_tall_box_has_no_known_direction():
    assert not ribbons(bounds_to_quads(np.array([[0.0, 0, 8, 30]]))).directed


@given(st.integers(0, 10_000))
def test_cutting_leaves_no_text_as_background(seed):
    rng, window = np.random.default_rng(seed), shapely.box(1, 1, 99, 79)
    boxes = rng.uniform((-20, -20, 5, 3, -180), (120, 100, 200, 30, 180), (4, 5))
    text = ribbons([*boxes_to_quads(boxes), arc(rng.uniform(0, 99, 2), 50, 12, 0, 200, 6)])
    kept = cut(text, np.tile([0, 0, 100, 80], (len(text.quads), 1)))
    assert (union(text) & window).difference(union(kept).buffer(1e-6)).area < 1e-3
    starts, steps = kept.take(kept.classes == 0).centre_lines()
    assert (
        window.buffer(1.01, join_style="mitre")
        .contains(shapely.points([starts, starts + steps]))
        .all()
    )


def test_words_join_into_lines_and_doubt_makes_a_line_dont_care():
    rows = [[(10, 60), (70, 150), (300, 360)], [(10, 60), (70, 99)], [(10, 60), (82, 140)]]
    boxes = [[a, 40 * n + 10, b, 40 * n + 30] for n, row in enumerate(rows) for a, b in row]
    lines = join_words(ribbons(bounds_to_quads(np.array(boxes, float)), [0, 0, 0, 0, -1, 0, 0]))
    assert sorted(np.column_stack([bounds(lines.quads).round(), lines.classes]).tolist()) == [
        [10, 10, 150, 30, 0],
        [10, 50, 99, 70, -1],
        [10, 90, 140, 110, -1],
        [300, 10, 360, 30, 0],
    ]
    assert not len(join_words(ribbons([])).quads)


@pytest.mark.parametrize("count", [3, 6], ids=["arc", "ring"])
def test_words_on_a_curve_join_into_one_chain(count):
    words = ribbons([arc((0, 0), 90, 20, 60 * n, 55, 4) for n in range(count)], directed=True)
    line = join_words(words)
    assert len(line.chains()) == 1 and not line.classes.any()
    assert union(words).difference(union(line)).area < 0.05 * union(words).area
