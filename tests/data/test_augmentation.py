from itertools import islice, repeat
from pathlib import Path

import cv2
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from fen_lasnet_d2 import TextMapper, get_config
from fen_lasnet_d2.data.augmentation import Example, TextCrop
from fen_lasnet_d2.data.catalog import load_records
from fen_lasnet_d2.data.loader import MixedSamples, build_text_train_loader
from fen_lasnet_d2.data.ribbons import Ribbons
from fen_lasnet_d2.geometry.boxes import enclosing_boxes


def cropped(crop, seed, pixels, boxes):
    text = Ribbons.of_boxes(np.array(boxes, float), np.zeros(len(boxes), int))
    pixels, (text,), _ = crop(np.random.default_rng(seed), repeat(Example(pixels, [text])))
    return pixels, enclosing_boxes(text.quads), text.classes < 0


@given(st.integers(0, 10_000))
def test_the_box_moves_with_the_pixels(seed):
    pixels = np.zeros((600, 600, 3), np.uint8)
    pixels[280:320, 240:360, 0] = 255
    crop = TextCrop(320, (0.3, 1.5), "range", text_share=1, any_turn_share=1)
    moved, (box, *_), (ignored, *_) = cropped(crop, seed, pixels, [[300, 300, 120, 40, 0]])
    ink = cv2.moments(moved[..., 0].astype(np.float32) - moved[..., 1])
    if ink["m00"] and not ignored and np.abs(box[:2] - 160).max() < 160 - box[2:4].max() / 1.8:
        centre = ink["m10"] / ink["m00"] + 0.5, ink["m01"] / ink["m00"] + 0.5
        np.testing.assert_allclose(centre, box[:2], atol=0.3)
        assert ink["m00"] / 255 == pytest.approx(box[2] * box[3], rel=0.06)


def test_a_word_cut_along_its_length_is_kept_and_one_cut_across_is_dont_care():
    boxes = np.array([[90, 50, 80, 20, 0], [50, 0, 60, 20, 0], [500, 50, 60, 20, 0]], float)
    crop = TextCrop(100, (1.0,), text_share=0)
    _, cut, ignored = cropped(crop, 0, np.zeros((94, 94, 3), np.uint8), boxes)
    assert ignored.tolist() == [False, True]
    np.testing.assert_allclose(cut[0], (76.5, 53, 47, 20, 0), atol=1e-3)


def test_dont_care_does_not_reach_past_the_end_of_its_window():
    crop = TextCrop(100, (1.0,), text_share=0)
    _, cut, ignored = cropped(crop, 0, np.zeros((94, 94, 3), np.uint8), [[200, 0, 300, 20, 0]])
    assert ignored.tolist() == [True]
    np.testing.assert_allclose(cut[0], (76.5, 3, 47, 20, 0), atol=1e-3)


@given(st.integers(0, 10_000))
def test_small_pictures_share_a_crop_and_each_keeps_its_label(seed):
    pixels = np.zeros((60, 90, 3), np.uint8)
    pixels[20:40, 20:70, 0] = 255
    crop = TextCrop(320, (0.5, 1.0), "height", text_share=1, pictures=4)
    moved, boxes, ignored = cropped(crop, seed, pixels, [[45, 30, 50, 20, 0]])
    red = np.uint8(moved[..., 0] > 128)
    centres = cv2.connectedComponentsWithStats(red)[3][1:] + 0.5
    assert len(centres) == 4 == (~ignored).sum()
    assert np.abs(centres[:, None] - boxes[~ignored, :2]).max(axis=2).min(axis=1).max() < 1


@given(st.integers(0, 10_000))
def test_close_windows_show_several_words_and_each_label_is_on_its_ink(seed):
    pixels = np.zeros((900, 900, 3), np.uint8)
    pixels[440:460, 420:480, 0] = 255
    crop = TextCrop(448, (0.8, 1.0), "height", text_share=1, pictures=9, close_share=1)
    moved, boxes, ignored = cropped(crop, seed, pixels, [[450, 450, 60, 20, 0]])
    centres = cv2.connectedComponentsWithStats(np.uint8(moved[..., 0] > 128))[3][1:] + 0.5
    assert len(centres) == len(boxes) >= 4 and not ignored.any()
    assert np.abs(centres[:, None] - boxes[:, :2]).max(axis=2).min(axis=1).max() < 1


def test_a_slanted_words_corners_stay_on_its_ink():
    pixels = np.zeros((300, 300, 3), np.uint8)
    pixels[130:170, 90:210, 0] = 255
    word = Example(
        pixels, [Ribbons.of_boxes(np.array([[150.0, 150, 120, 40, 0]]), np.zeros(1, int))]
    )
    rises = []
    for seed in range(20):
        moved, (text,), _ = TextCrop(320, (1.0,), slant=0.3)(np.random.default_rng(seed), [word])
        (quad,) = text.quads
        ink = np.argwhere(moved[..., 0] > 200)[:, ::-1] + 0.5
        assert np.abs(ink[:, None] - quad).max(axis=2).min(axis=0).max() < 2
        assert quad[0, 0] == pytest.approx(quad[3, 0])
        rises.append(abs(quad[1, 1] - quad[0, 1]) / 120)
    assert 0.1 < max(rises) <= 0.3


def test_a_stream_started_late_equals_the_unbroken_one():
    cfg = get_config("quick/lasnet.yaml")
    unbroken = list(islice(build_text_train_loader(cfg), 4))
    for ours, theirs in zip(next(iter(build_text_train_loader(cfg, 3))), unbroken[3], strict=True):
        assert torch.equal(ours["image"], theirs["image"])
    assert not torch.equal(unbroken[0][0]["image"], unbroken[1][0]["image"])


def test_sets_are_mixed_by_share():
    samples = MixedSamples([[{}], [{}] * 50], (3, 1), lambda record: record["dataset"], seed=0)
    assert np.mean([samples[i] for i in range(2000)]) == pytest.approx(0.25, abs=0.03)


def test_a_cut_off_image_is_skipped_with_a_warning(tmp_path):
    good = load_records("synthetic_val")[0]
    (tmp_path / "cut.jpg").write_bytes(Path(good["file_name"]).read_bytes()[:2000])
    records = [good, good | {"file_name": str(tmp_path / "cut.jpg")}]
    samples = MixedSamples([records], [1], TextMapper(), seed=0)
    with pytest.warns(UserWarning, match=r"cut\.jpg"):
        assert {samples[i]["file_name"] for i in range(8)} == {good["file_name"]}


def test_the_cache_stays_within_its_size():
    mapper = TextMapper(cache_bytes=600_000)
    assert len([mapper(record) for record in load_records("synthetic_val")]) == 30
    assert len(mapper._cache) == 600_000 // (320 * 256 * 3)


def test_twins_are_one_page_a_half_turn_apart():
    record = load_records("synthetic_val")[0] | {"printed": True}
    mapper = TextMapper(crop=TextCrop(96, (1.0,), text_share=1, colour_share=1), level="words")
    samples = MixedSamples([[record]], [1], mapper, seed=0, twin_share=1)
    for first, second in ((samples[n], samples[n + 1]) for n in range(0, 12, 2)):
        assert torch.equal(first["image"], second["image"].flip(1, 2))
        np.testing.assert_allclose(
            first["levels"][0].quads, 96 - second["levels"][0].quads, atol=1e-9
        )


def test_a_quarter_turn_moves_the_labels_with_the_pixels():
    pixels = np.zeros((40, 60, 3), np.uint8)
    pixels[10:16, 20:50] = 255
    text = Ribbons.of_boxes(np.array([[35.0, 13, 30, 6, 0]]), np.zeros(1, int))
    turned, (text,), _ = Example(pixels, [text]).turned(1)
    assert turned[10:40, 10:16].all() and turned.sum() == pixels.sum()
    assert text.quads[0].tolist() == [[10, 40], [10, 10], [16, 10], [16, 40]]
