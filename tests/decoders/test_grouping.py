import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fen_lasnet_d2.decoders import LASNetDecoder
from fen_lasnet_d2.decoders.grouping import Decoding
from fen_lasnet_d2.decoders.lafs import Locations, Merging, merge
from fen_lasnet_d2.errors import InputError
from fen_lasnet_d2.geometry.overlap import iou, pairwise_iou


def distances(box, x, y):
    cx, cy, width, height, degrees = box
    local = ((x - cx) + 1j * (y - cy)) * np.exp(1j * np.radians(degrees))
    return np.stack(
        [
            height / 2 + local.imag,
            width / 2 - local.real,
            height / 2 - local.imag,
            width / 2 + local.real,
        ],
        axis=-1,
    )


def ideal_maps(boxes, shape=(80, 80), swap=0.0, reach=np.inf):
    """`swap` is the share of locations that use the other encoding; `reach`, how far they see."""
    maps = np.full((*shape, 11), -9.0)
    y, x = (np.indices(shape) + 0.5) * 4
    for box in boxes:
        own = distances(box, x, y)
        other = distances((*box[:2], box[3], box[2], box[4] - 90), x, y)
        core = own.min(axis=-1) > 0.25 * min(box[2:4])
        swapped = np.random.default_rng(0).random(shape) < swap
        seen = np.where(swapped[..., None], other, own)[core]
        angle = np.radians(box[4] - 90 * swapped[core])
        sure = np.column_stack([3 - seen / 20, np.zeros(len(seen))])
        maps[core] = np.column_stack([angle * 0 + 4, np.log(seen.clip(max=reach) / 8), angle, sure])
    return maps


def found_in(maps, **merging):
    decoder = LASNetDecoder(decoding=Decoding(merging=Merging(**merging)))
    return decoder.decode(decoder.select(maps), (1, 1)).rotated_boxes


@given(st.floats(-90, 90), st.sampled_from(["lafs", "single", "mean"]), st.sampled_from([0, 0.5]))
def test_any_angle_and_mix_of_encodings_gives_the_box(degrees, method, swap):
    box = np.array([[161, 158, 150, 30, degrees]])
    found = found_in(ideal_maps(box, swap=swap), method=method, top_k=3)
    assert len(found) == 1
    assert iou(found, box)[0] > 0.9999


def test_a_line_longer_than_any_location_sees_reaches_both_ends():
    box = np.array([[330, 60, 600, 20, 5]])
    maps = ideal_maps(box, (30, 165), reach=80)
    assert iou(found_in(maps), box).tolist() == pytest.approx([1], abs=1e-3)
    assert iou(found_in(maps, method="single"), box)[0] < 0.3


@given(st.floats(-90, 90), st.floats(-1, 1), st.sampled_from([0, 1]))
def test_a_long_line_takes_its_angle_from_where_its_locations_lie(degrees, error, swap):
    box = np.array([[321, 318, 600, 16, degrees]])
    maps = ideal_maps(box, (160, 160), swap)
    maps[..., 5] += np.radians(error)
    assert iou(found_in(maps), box).tolist() == pytest.approx([1], abs=0.01)


def test_a_line_stays_whole_where_each_side_of_a_seam_sees_it_end():
    box = np.array([[800, 40, 1500, 20, 0]])
    first, second = (ideal_maps([[x, 40, 880, 20, 0]], (20, 400)) for x in (490, 1110))
    maps = np.concatenate([first[:, :200], second[:, 200:]], axis=1)
    assert iou(found_in(maps), box).tolist() == pytest.approx([1], abs=1e-3)


def test_words_whose_scores_touch_stay_apart():
    boxes = np.array([[100, 100, 80, 24, 0], [168, 100, 80, 24, 0]], float)
    assert (pairwise_iou(boxes, found_in(ideal_maps(boxes))).max(axis=1) > 0.999).all()


def test_there_is_no_cap_on_words():
    boxes = np.array([[30 + 50 * i, 12 + 20 * j, 40, 12, 0] for i in range(8) for j in range(20)])
    assert len(found_in(ideal_maps(boxes, (104, 104)))) == len(boxes)


def test_nothing_and_everything_firing():
    assert found_in(np.full((20, 20, 11), -9.0)).shape == (0, 5)
    wild = np.random.default_rng(0).normal(size=(60, 60, 11))
    wild[..., 0] = 5
    found = found_in(wild)
    assert len(found) and np.isfinite(found).all()


def test_thousands_of_tilted_words_are_all_kept():
    word = ideal_maps(np.array([[24, 24, 44, 12, 45]]), (12, 12))
    assert len(found_in(np.tile(word, (50, 50, 1)))) == 2500


def test_noise_at_every_location_takes_bounded_memory_and_spares_a_word():
    box = np.array([[161, 158, 150, 30, 10]])
    maps = ideal_maps(box, (160, 160))
    noise = np.random.default_rng(0).normal(size=maps.shape)
    noise[..., 0] = 1
    tracemalloc.start()
    found = found_in(np.where(maps[..., :1] > 0, maps, noise))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 100 * 2**20
    assert pairwise_iou(box, found).max() > 0.9


@given(st.integers(0, 1000), st.integers(1, 6), st.sampled_from([0, 0.002, 0.04]))
def test_lafs_equals_a_plain_loop(seed, top_k, softness):
    rng = np.random.default_rng(seed)
    groups = np.concatenate([np.arange(3), rng.integers(0, 3, 12)])
    geometry = np.column_stack([rng.uniform(20, 40, (15, 4)), np.zeros(15)])
    points, confidence = rng.uniform(0, 10, (15, 2)), rng.uniform(0.1, 1, (15, 5))
    merging = Merging(top_k=top_k, softness=softness)
    merged = merge(Locations(points, np.ones(15), geometry, confidence), groups, merging)
    for group, box in enumerate(merged):
        edges = []
        for side, (axis, sign) in enumerate([(1, -1), (0, 1), (1, 1), (0, -1)]):
            best = sorted(np.flatnonzero(groups == group), key=lambda i: -confidence[i, side])
            places = [points[i, axis] + sign * geometry[i, side] for i in best]
            sure = confidence[best, side]
            weights = np.exp((sure - sure[0]) / softness) if softness else sure[:top_k]
            edges.append(np.average(places[: len(weights)], weights=weights))
        top, right, bottom, left = edges
        wanted = (left + right) / 2, (top + bottom) / 2, right - left, bottom - top, 0
        np.testing.assert_allclose(box, wanted, atol=1e-9)


def test_a_constraint_takes_an_edge_from_its_own_half():
    points = np.array([[10.0, 0], [90, 0]])
    geometry = np.array([[5.0, 80, 5, 10, 0], [5, 10, 5, 70, 0]])
    far_is_surer = np.array([[1, 0.9, 1, 0.1, 1], [1, 0.1, 1, 0.9, 1]])
    locations, groups = Locations(points, np.ones(2), geometry, far_is_surer), np.zeros(2, int)
    assert merge(locations, groups, Merging())[0, 2] == pytest.approx(70)
    assert merge(locations, groups, Merging(constraint="left_right"))[0, 2] == pytest.approx(100)


def test_an_unknown_method_or_too_cold_a_softmax_is_refused():
    with pytest.raises(InputError, match="single"):
        Merging("best")
    with pytest.raises(InputError, match="softness of 0"):
        Merging(softness=1e-4)


@pytest.mark.parametrize("average_logits", [False, True])
def test_a_score_is_the_mean_of_the_scores_or_of_their_logits(average_logits):
    maps = ideal_maps(np.array([[161, 158, 150, 30, 0]]))
    core = maps[..., 0] > 0
    logits = maps[core, 0] = np.random.default_rng(0).uniform(0.1, 9, core.sum())
    decoder = LASNetDecoder(decoding=Decoding(average_logits=average_logits))
    (score,) = decoder.decode(decoder.select(maps), (320, 320)).scores
    averaged = logits.mean() if average_logits else logits
    assert score == pytest.approx(np.mean(1 / (1 + np.exp(-averaged))))
