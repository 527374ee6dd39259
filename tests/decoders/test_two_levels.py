"""From labels to the maps of a perfect network, and back."""

import numpy as np
import pytest
import shapely
from helpers import arc
from hypothesis import given
from hypothesis import strategies as st

from fen_lasnet_d2.data.line_labels import join_words
from fen_lasnet_d2.data.ribbons import fit_ribbons
from fen_lasnet_d2.decoders import LASNetDecoder
from fen_lasnet_d2.decoders.grouping import Decoding
from fen_lasnet_d2.decoders.lafs import Merging
from fen_lasnet_d2.geometry.boxes import boxes_to_quads
from fen_lasnet_d2.modeling.lasnet.coverage import cover
from fen_lasnet_d2.modeling.lasnet.targets import assign, assign_sizes, with_word_breaks

DECODER = LASNetDecoder(
    levels=("words", "lines"), decoding=Decoding(merging=Merging(softness=0.04, reach=1))
)
CELLS = 80


def perfect_maps(polygons, sureness=4.0):
    words = fit_ribbons(list(polygons), np.zeros(len(polygons), int), directed=True)
    maps, channels = np.full((CELLS**2, 28), -9.0), DECODER.channels
    for part, text in zip(channels.boxes, (words, join_words(words)), strict=True):
        targets = assign(cover([text], (CELLS, CELLS), 4), 4, 0.25, 0.25)
        radians = targets.geometry[:, 4]
        # A network keeps to the encoding that is nearest to level.
        quarters = np.round(radians / (np.pi / 2)).astype(int)
        sides = np.take_along_axis(targets.geometry, (np.arange(4) + quarters[:, None]) % 4, 1)
        level = radians - quarters * np.pi / 2
        boxes = np.column_stack(
            [4 + 0 * level, np.log(sides / 8), level, np.zeros((len(level), 5))]
        )
        way = sureness * np.exp(1j * radians)
        heading = np.column_stack([np.cos(2 * radians), np.sin(2 * radians), way.real, way.imag])
        maps[targets.cells, part], maps[targets.cells, channels.heading] = boxes, heading
    return maps.reshape(CELLS, CELLS, -1)


def decoded(maps, level="words"):
    return DECODER.at_level(level).decode(DECODER.select(maps), (320, 320))


def overlap(first, second):
    first, second = shapely.Polygon(first), shapely.Polygon(second)
    return (first & second).area / (first | second).area


def two_lines(degrees):
    """Each is a word, a lone narrow digit and a word."""
    places = np.array([x + 1j * y for y in (-20, 20) for x in (-55, 0, 55)])
    places = places * np.exp(-1j * np.radians(degrees)) + 160 + 160j
    sizes = np.array([[80, 24, degrees], [10, 24, degrees], [80, 24, degrees]] * 2)
    return boxes_to_quads(np.column_stack([places.real, places.imag, sizes]))


@given(st.floats(-179, 179))
def test_words_come_in_their_lines_and_read_their_way_through_the_full_circle(degrees):
    quads = two_lines(degrees)
    maps = perfect_maps(quads)
    words, lines = decoded(maps), decoded(maps, "lines")
    nearest = np.abs(quads[:, None] - words.quads).max(axis=(2, 3)).argmin(axis=1)
    np.testing.assert_allclose(words.quads[nearest], quads, atol=0.1)
    first, second = words.line_numbers[nearest].reshape(2, 3)
    assert len(words) == 6 and len({*first}) == len({*second}) == 1 and first[0] != second[0]
    np.testing.assert_allclose(lines.rotated_boxes[:, 2:], [[190, 24, degrees]] * 2, atol=0.2)


def test_doubt_falls_to_upright():
    np.testing.assert_allclose(decoded(perfect_maps(two_lines(170), 0.2)).angles, -10, atol=0.1)


def test_a_doubtful_digit_on_a_line_of_its_own_lies_as_the_rest_do():
    maps = perfect_maps([*two_lines(0), *boxes_to_quads(np.array([[160.0, 260, 20, 24, 0]]))])
    maps[55:, :, 22:26] = (-0.4, 0, 0, 0)
    np.testing.assert_allclose(decoded(maps).angles, np.zeros(7), atol=0.1)


def test_a_doubtful_word_is_vouched_for_only_by_a_sure_line():
    maps = perfect_maps(two_lines(0))
    maps[..., 0] = np.minimum(maps[..., 0], 0.5)
    maps[40:, :, 11] = np.minimum(maps[40:, :, 11], 0.5)
    found = decoded(maps)
    odds = found.scores / (1 - found.scores)
    wanted = np.where(found.rotated_boxes[:, 1] < 160, np.exp(4) / 3, np.exp(0.5))
    np.testing.assert_allclose(odds, wanted)


def test_one_word_does_not_turn_against_its_line():
    maps = perfect_maps(two_lines(0))
    maps[:, :37, 24:26] *= -1
    np.testing.assert_allclose(decoded(maps).angles, 0, atol=0.1)


@given(st.floats(-180, 180), st.floats(70, 320), st.sampled_from([1, -1]), st.floats(14, 36))
def test_text_that_bends_gets_its_outline_from_start_to_end(start, sweep, side, height):
    outline = arc((160, 160), 110, height, start, side * sweep, 16)
    (found,) = decoded(perfect_maps([outline]))
    assert overlap(found.polygons[0], outline) > 0.9
    assert np.abs(found.polygons[0][[0, -1]] - outline[[0, -1]]).max() < 0.25 * height
    assert shapely.Polygon(found.quads[0]).buffer(0.01).contains(shapely.Polygon(found.polygons[0]))


def test_a_word_inside_an_arc_is_kept():
    inner = boxes_to_quads(np.array([[160.0, 130, 90, 24, 0]]))[0]
    found = decoded(perfect_maps([arc((160, 160), 110, 24, -110, 220), inner]))
    assert sorted(len(each) > 4 for each in found.polygons) == [False, True]


@pytest.mark.parametrize("height", [2.5, 40])
def test_the_map_of_sizes_marks_text_however_small(height):
    quads = boxes_to_quads(np.array([[100, 100, 60, height, 0], [200, 200, 60, 60, 0]]))
    text = fit_ribbons(list(quads), np.array([0, -1]), directed=True)
    known, cells, log_heights = assign_sizes([cover([text], (CELLS, CELLS), 4)])
    assert 25 * CELLS + 25 in cells and known[50 * CELLS + 50] == 0 and known[0] == 1
    np.testing.assert_allclose(16 * np.exp(log_heights), height, rtol=1e-5)


def test_spaces_and_short_words_are_stressed():
    quads = boxes_to_quads(np.array([[60.0, 50, 104, 24, 0], [132, 50, 24, 24, 0]]))
    text = fit_ribbons(list(quads), np.zeros(2, int), directed=True)
    covered = [cover([each], (CELLS, CELLS), 4) for each in (text, join_words(text))]
    words, lines = (assign(each, 4, 0.25, 0.25) for each in covered)
    stressed = with_word_breaks(words, covered[0], lines)
    rows, columns = np.divmod(np.flatnonzero(stressed.background > words.background), CELLS)
    assert {*columns} == {28, 29} and {*rows} == {11, 12, 13}
    plain, even = (np.bincount(each.owners, each.weights) for each in (words, stressed))
    assert (even[1] / even[0], even.sum()) == pytest.approx((2 * plain[1] / plain[0], 1))
