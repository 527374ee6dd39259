"""Pictures of every size and shape, with default settings."""

import cv2
import numpy as np
import pytest
from helpers import hmean, matches, write, write_lines
from PIL import Image

from fen_lasnet_d2.inference import tiling
from fen_lasnet_d2.synthetic.scenes import generate


def flat(lines):
    return [quad for line in lines for quad in line]


def watch_views(monkeypatch):
    """The height and width of everything that the network is given from now on."""
    views, pad = [], tiling.pad

    def noting(pixels):
        padded = pad(pixels)
        views.append(padded.shape[:2])
        return padded

    monkeypatch.setattr(tiling, "pad", noting)
    return views


def photographed(image):
    """With the grain that tells a photo from artwork."""
    grain = np.random.default_rng(0).integers(0, 40, (*image.size[::-1], 1), np.uint8)
    return np.asarray(image) // 5 * 4 + grain


@pytest.mark.parametrize("size", [(1, 1), (15, 15), (4000, 1), (1, 4000)])
def test_tiny_pictures_give_nothing(detector, size):
    found = detector(np.random.default_rng(0).integers(0, 256, (*size[::-1], 3), np.uint8))
    assert (found.quads.shape, found.scores.shape, found.lines) == ((0, 4, 2), (0,), [])


@pytest.mark.parametrize(
    ("size", "font_size", "leading"),
    [((1900, 48), 28, 2), ((720, 10800), 16, 9), ((800, 1000), 10, 1.6), ((160, 40), 11, 3)],
    ids=["subtitle", "screenshot", "small print", "thumbnail"],
)
def test_strips_screenshots_and_small_print(detector, size, font_size, leading):
    image = Image.new("RGB", size, "white")
    quads = flat(write_lines(image, (10, 6, size[0] - 10, size[1]), font_size, leading))
    assert hmean(quads, detector(image).quads) > 0.97


def test_a_page_of_1500_words(detector):
    image = Image.new("RGB", (2480, 3508), "white")
    quads = flat(write_lines(image, (100, 100, 2380, 3400), 28, 1.7))
    assert len(quads) > 1500 and hmean(quads, detector(image).quads) > 0.99


def test_a_poster_keeps_small_print_whole_across_seams_and_its_headline(detector, monkeypatch):
    image = Image.new("RGB", (9000, 7000), "white")
    quads = [write(image, "Festival", (900, 300), 1500)]
    quads += flat(write_lines(image, (100, 3540, 8900, 3610), 22))
    quads += [write(image, "International", (1152 * i - 70, 4724), 24) for i in range(1, 7)]
    views = watch_views(monkeypatch)
    found = detector(image).quads
    assert hmean(quads, found) > 0.99
    assert (matches([quads[0], *quads[-6:]], found, 0.6) >= 0).all()
    assert max(rows * columns for rows, columns in views) <= 2048 * 1280


@pytest.mark.parametrize(("word", "size"), [("EXIT", 1700), ("Go", 2400), ("Market", 1100)])
def test_one_word_filling_a_photo(detector, word, size):
    image = Image.new("RGB", (4000, 3000), (40, 90, 160))
    quad = write(image, word, (250, 1400 - 0.6 * size), size, "white")
    assert hmean([quad], detector(photographed(image)).quads) == 1


def test_a_huge_word_among_small_ones(detector):
    image = Image.new("RGB", (4000, 2250), (40, 90, 160))
    quads = [write(image, "OPEN", (200, 600), 1350, "white")]
    quads += flat(write_lines(image, (300, 200, 1500, 300), 70, fill="white"))
    assert hmean(quads, detector(photographed(image)).quads) == 1


def test_an_ordinary_photo_takes_one_pass_and_a_coarser_one(detector, monkeypatch):
    image = Image.new("RGB", (4000, 3000), "grey")
    quads = flat(write_lines(image, (500, 500, 2500, 1200), 100))
    views = watch_views(monkeypatch)
    assert hmean(quads, detector(photographed(image)).quads) == 1
    assert len(views) == 2 and sum(map(np.prod, views)) < 500_000


def textless(kind):
    rng = np.random.default_rng(0)
    pixels = np.linspace((90, 140, 220), (200, 220, 250), 720)[:, None].repeat(1280, axis=1)
    if kind == "wall":
        pixels[:] = (190, 180, 165)
    for x in range(0, 1280 * (kind == "fence"), 26):
        pixels[300:650, x : x + 15] = pixels[380:400] = pixels[560:580] = (110, 80, 50)
    for _ in range(6000 * (kind == "foliage")):
        leaf = tuple(rng.random(2) * (1280, 720)), (rng.uniform(15, 45), 12), rng.uniform(0, 180)
        cv2.ellipse(pixels, leaf, (rng.uniform(0.2, 1.3) * np.array([70, 150, 50])).tolist(), -1)
    return np.clip(pixels + rng.normal(0, 4, (720, 1280, 1)), 0, 255).astype(np.uint8)


@pytest.mark.parametrize("kind", ["wall", "sky", "foliage", "fence"])
def test_pictures_without_text_give_nothing(detector, kind):
    assert len(detector(textless(kind))) == 0


def test_words_are_found_at_every_angle(detector):
    scenes, recalls = [generate(seed, "plain", (400, 400)) for seed in range(12)], {}
    for degrees in [*range(0, 360, 45), 30, 60]:
        matrix = cv2.getRotationMatrix2D((200, 200), degrees, 1)
        matrix[:, 2] += 88
        hits = []
        for scene in scenes:
            turned = cv2.warpAffine(scene.pixels, matrix, (576, 576), borderValue=[114] * 3)
            quads = [word.polygon @ matrix[:, :2].T + matrix[:, 2] for word in scene.words]
            hits += list(matches(quads, detector(turned).quads) >= 0)
        recalls[degrees] = np.mean(hits)
    assert min(recalls.values()) > 0.85, recalls
