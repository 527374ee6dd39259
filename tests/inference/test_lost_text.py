"""The ways in which a detector loses text on a page, each in miniature, with the shipped models."""

import numpy as np
import pytest
import shapely
from helpers import hmean, matches, write, write_lines
from PIL import Image, ImageDraw, ImageOps

from fen_lasnet_d2 import TextDetector


@pytest.fixture(scope="module", params=["words", "lines"])
def either(request):
    return TextDetector(request.param)


def assert_each_is_whole(image, quads, found):
    """One outline for each, which holds all of its ink."""
    ink = shapely.points(np.argwhere(np.asarray(image.convert("L")) < 128)[:, ::-1] + 0.5)
    places = matches(quads, found.quads, 0.4)
    assert len(found) == len(quads) and (places >= 0).all()
    for quad, place in zip(quads, places, strict=True):
        own = ink[shapely.Polygon(quad).contains(ink)]
        assert shapely.Polygon(found.polygons[place]).buffer(1.5).contains(own).mean() > 0.98


def test_amounts_keep_their_signs(either):
    image = Image.new("RGB", (520, 300), "white")
    amounts = ["-4.20", "-118.05", "+7.5", "-0.99", "-63", "-2,410.00"]
    quads = [
        write(image, text, (40 + 250 * (n % 2), 40 + 80 * (n // 2)), 28)
        for n, text in enumerate(amounts)
    ]
    assert_each_is_whole(image, quads, either(image))


def test_a_tables_column_of_digits_stays_apart(either):
    image, quads = Image.new("RGB", (560, 300), "white"), []
    for row, name in enumerate(["Lemons", "Bread", "Olives", "Butter", "Pepper", "Honey"]):
        cells = zip((name, "352864"[row], f"{row + 2}.75"), (30, 270, 420), strict=True)
        quads += [write(image, text, (x, 30 + 40 * row), 26) for text, x in cells]
    assert_each_is_whole(image, quads, either(image))


def test_a_long_code_is_not_cut(either):
    image = Image.new("RGB", (900, 120), "white")
    quad = write(image, "7F3A9C0B54E2D8861BC4A07E95D3F2680AB1C47D", (30, 40), 30)
    assert_each_is_whole(image, [quad], either(image))


def test_dot_leaders_are_not_text(either):
    image, quads = Image.new("RGB", (640, 240), "white"), []
    for row, name in enumerate(["Preface", "Harbours", "Weather", "Index"]):
        y = 30 + 48 * row
        quads += [write(image, name, (30, y), 26), write(image, f"{37 * row + 25}", (550, y), 26)]
        for x in range(int(quads[-2][1, 0]) + 12, 538, 10):
            ImageDraw.Draw(image).rectangle((x, y + 23, x + 1, y + 24), "black")
    assert_each_is_whole(image, quads, either(image))


@pytest.mark.parametrize("size", [16, 60, 300])
def test_a_digit_that_is_cropped_to_its_ink(either, size):
    image = Image.new("RGB", (2 * size, 2 * size), "white")
    write(image, "4", (size // 2, size // 4), size)
    image = ImageOps.expand(image.crop(ImageOps.invert(image).getbbox()), size // 8, "white")
    assert len(either(image)) == 1


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_a_turned_page_reads_its_own_way(either, degrees):
    image = Image.new("RGB", (640, 480), "white")
    write_lines(image, (40, 40, 600, 440), 24)
    found = either(image.rotate(degrees, expand=True))
    assert len(found) > 8 and np.cos(np.radians(found.angles - degrees)).min() > 0.99


def test_a_word_on_an_arc_gets_a_polygon(either):
    image = Image.new("RGB", (640, 640), "white")
    for n, letter in enumerate("HARBOURSHOP"):
        layer = Image.new("RGB", image.size, "white")
        write(layer, letter, (300, 110), 60)
        turned = layer.rotate(62 - 12.4 * n, Image.Resampling.BICUBIC, fillcolor="white")
        image = Image.fromarray(np.minimum(image, turned))
    (outline,) = map(shapely.Polygon, either(image).polygons)
    assert outline.area < 0.7 * outline.minimum_rotated_rectangle.area


@pytest.mark.parametrize("grain", [0, 2])
def test_a_footnote_is_found_on_a_large_page_with_or_without_noise(detector, grain):
    image = Image.new("RGB", (2480, 3508), (245, 245, 245))
    lines = write_lines(image, (200, 200, 2200, 600), 50)
    lines += write_lines(image, (200, 3300, 2200, 3340), 25)
    noise = np.random.default_rng(0).integers(0, grain + 1, (3508, 2480, 1), np.uint8)
    assert hmean(np.concatenate(lines), detector(np.asarray(image) + noise).quads) > 0.99


@pytest.mark.parametrize("size", [5, 6, 8])
def test_a_coarse_form_keeps_its_finest_print(detector, size):
    image = Image.new("RGB", (1520, 2000), "white")
    body = write_lines(image, (80, 80, 1440, 1700), 22, 1.5)
    note = write_lines(image, (80, 1740, 1440, 1800), 2 * size, 1.5)
    found = detector(image.resize((760, 1000), Image.Resampling.LANCZOS)).quads
    assert (matches(np.concatenate(body + note) / 2, found) >= 0).all()
