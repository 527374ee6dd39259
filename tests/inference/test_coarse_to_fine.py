"""With a stand-in network that finds black bars, but only those of a height that suits it."""

from dataclasses import dataclass

import cv2
import numpy as np
import pytest
import shapely
from helpers import hmean
from hypothesis import given
from hypothesis import strategies as st

from fen_lasnet_d2.decoders import Candidates, FENDecoder, TextSizes
from fen_lasnet_d2.detections import Detections
from fen_lasnet_d2.geometry.boxes import bounds_to_quads
from fen_lasnet_d2.images import Picture
from fen_lasnet_d2.inference.packing import lay_out
from fen_lasnet_d2.inference.passes import line_bounds
from fen_lasnet_d2.inference.regions import regions_around
from fen_lasnet_d2.inference.search import find_text
from fen_lasnet_d2.zoo.settings import SearchSettings

SEARCH = SearchSettings(0.7, first_side=400, zoom=1.0, text_heights=(13, 24, 112))


@dataclass(frozen=True, kw_only=True)
class BarDecoder(FENDecoder):
    def text_sizes(self, candidates, found):
        centres, sides = candidates.points, candidates.values[:, :2]
        return TextSizes(np.hstack([centres - sides / 2, centres + sides / 2]), sides[:, 1])


def search(size, bars, noise=0, decoder=BarDecoder):
    """What is found, and the pixels that went through the network."""
    pixels, areas = np.full((size[1], size[0], 3), 250, np.uint8), []
    for left, top, right, bottom in bars:
        pixels[top:bottom, left:right] = (0, 0, 60)
    pixels += np.random.default_rng(0).integers(0, noise + 1, (*pixels.shape[:2], 1), np.uint8)

    def network(view):
        areas.append(view.shape[0] * view.shape[1])
        ink = (view[..., 2].astype(int) - view[..., 0] > 28).astype(np.uint8)
        stats = cv2.connectedComponentsWithStats(ink)[2][1:, :4].astype(float)
        scores = np.where((stats[:, 3] >= 11) & (stats[:, 3] < 140), 0.9, 0.1)
        values = np.column_stack([stats[:, 2:], scores])
        return Candidates(stats[:, :2] + stats[:, 2:] / 2, values)

    return find_text(Picture(pixels), network, decoder(), SEARCH), sum(areas)


def rows(left, top, height, count, across=1):
    corners = [
        (left + 6 * height * i, top + 2 * height * j) for j in range(count) for i in range(across)
    ]
    return [(x, y, x + 5 * height, y + height) for x, y in corners]


def agrees(bars, found):
    return hmean(bounds_to_quads(np.array(bars, float)), found.quads, 0.8) == 1


@pytest.mark.parametrize("noise", [0, 4])
def test_small_print_is_found_beside_a_headline_for_a_tenth_of_the_pixels(noise):
    bars = [(200, 200, 2600, 1300), *rows(300, 1600, 150, 2), *rows(2500, 2000, 14, 8, 6)]
    bars += rows(3600, 200, 30, 3)
    found, pixels = search((4000, 3000), bars, noise)
    assert agrees(bars, found) and pixels < 1_200_000


def test_text_that_suits_the_first_pass_costs_no_second():
    bars = rows(100, 100, 90, 4, 2)
    found, pixels = search((1600, 1200), bars)
    assert agrees(bars, found) and pixels == 576 * 448 + 224 * 160  # The first and a coarser one.


def test_a_page_of_small_print_costs_little_more_than_one_pass():
    bars = rows(10, 10, 24, 58, 14)
    found, pixels = search((2030, 2800), bars)
    assert agrees(bars, found) and pixels < 1.4 * 2030 * 2800


def test_the_words_of_a_line_all_come_from_one_pass():
    boxes = np.array([[40.0, 50, 60, 20, 0], [110, 50, 60, 20, 0], [40, 150, 60, 20, 0]])
    found = Detections(boxes, np.ones(3), np.array([1, 1, 0]), (400, 300))
    assert line_bounds(found).tolist() == [[10, 40, 140, 60]] * 2 + [[10, 140, 70, 160]]
    speck = TextSizes(np.array([[20.0, 46, 28, 54]]), np.array([9.0]))
    regions, _ = regions_around(speck, line_bounds(found), np.array([0, 0, 400, 300]), 0)
    (region,) = shapely.box(*regions.T)
    assert region.contains(shapely.box(10, 40, 140, 60)) and region.bounds[3] < 100


def test_a_trace_of_text_that_gives_no_box_is_masked():
    class Boxless(BarDecoder):
        def decode(self, candidates, size):
            return Detections.empty(size)

    found, _ = search((1600, 1200), [(300, 500, 400, 520)], decoder=Boxless)
    mask = found.mask()
    assert not len(found) and mask[500:520, 300:400].all() and mask.mean() < 255 / 100


@pytest.mark.parametrize("bar", [(100, 1500, 3800, 1524), (700, 1500, 2000, 1520)])
def test_a_long_line_is_whole_though_only_its_start_left_a_trace(bar):
    class SeesStarts(BarDecoder):
        def text_sizes(self, candidates, found):
            bounds, heights = super().text_sizes(candidates, found)
            bounds[:, 2] = np.minimum(bounds[:, 2], bounds[:, 0] + 30)
            return TextSizes(bounds, heights)

        def decode(self, candidates, size):
            return super().decode(candidates.take(candidates.values[:, 2] > 0.5), size)

    found, pixels = search((4000, 3000), [bar], decoder=SeesStarts)
    assert agrees([bar], found) and pixels < 2_500_000


def test_a_thumbnail_is_enlarged():
    assert agrees([(4, 4, 44, 12)], search((48, 16), [(4, 4, 44, 12)])[0])


@given(
    st.lists(st.tuples(st.integers(1, 3000), st.integers(1, 500)), min_size=1, max_size=30),
    st.floats(0.1, 10),
)
def test_packed_regions_never_touch_and_keep_within_their_sizes(sizes, aspect):
    best = np.array(sizes, float)
    size, slots = lay_out(best, 0.7 * best, aspect)
    shapes = shapely.box(*np.add(slots, (0, 0, 4, 4)).T)
    assert shapely.union_all(shapes).area == shapely.area(shapes).sum()
    assert slots.min() >= 0 and (slots[:, 2:] <= size).all()
    sides = slots[:, 2:] - slots[:, :2]
    assert (sides <= best).all() and (sides >= 0.7 * best - 0.5).all()


def test_the_regions_of_many_photos_take_few_shapes():
    rng = np.random.default_rng(0)
    photos = [rng.uniform(40, (300, 120), (rng.integers(1, 12), 2)) for _ in range(200)]
    assert len({lay_out(best, 0.8 * best, 16 / 9).size for best in photos}) <= 5
