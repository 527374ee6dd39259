import cv2
import numpy as np
import pytest
import shapely
from made_pdfs import make_pdf, text

from fen_lasnet_d2.corpus import teacher
from fen_lasnet_d2.corpus.scans import label_scan
from fen_lasnet_d2.formats.pdf import page_regions
from fen_lasnet_d2.pdf import render_page, transform

PROSE = "".join(
    text(20, y, "The Board shall hold all the dated Bonds") for y in range(270, 110, -20)
)
CELLS = text(20, 90, "Debit") + text(66, 90, "Credit")


def make_page(content):
    data = make_pdf(content, size=(300, 300))
    return data, render_page(data, 1, (600, 600))


def outlines(regions, ignore=False):
    return [shapely.Polygon(each.polygon) for each in regions if each.ignore == ignore]


@pytest.mark.parametrize("degrees", [0, 2])
def test_the_teachers_lines_are_refitted_to_what_the_text_layer_would_give(degrees, monkeypatch):
    data, level = make_page(PROSE + CELLS)
    turn = cv2.getRotationMatrix2D((300, 300), degrees, 1)
    pixels = cv2.warpAffine(level, turn, (600, 600), borderMode=cv2.BORDER_REPLICATE)
    probability = cv2.warpAffine(teacher.detector()(level), turn, (600, 600))
    monkeypatch.setattr(teacher, "detector", lambda: lambda *_: probability)
    sample = label_scan(pixels)
    for name, regions in (("words", sample.words), ("lines", sample.lines)):
        exact = [
            shapely.Polygon(transform(r.polygon, turn)) for r in page_regions(data, 1, name, 2)
        ]
        found = outlines(regions)
        assert len(found) >= 0.9 * len(exact)
        for box in found:
            assert max((box & each).area / (box | each).area for each in exact) > 0.75


def test_ink_that_the_teacher_misses_is_dont_care_and_rules_are_background():
    scribble = "0.6 G 200 40 m 210 60 l 220 40 l 230 60 l S 0 G 20 20 m 280 20 l S"
    sample = label_scan(make_page(PROSE + scribble)[1])
    for regions in (sample.words, sample.lines):
        assert shapely.contains_xy(outlines(regions, ignore=True), 430, 500).any()
        everything = outlines(regions) + outlines(regions, ignore=True)
        assert not shapely.contains_xy(everything, 200, 560).any()


def test_blank_sideways_and_upside_down_pages_are_left_out(monkeypatch):
    pixels = make_page(PROSE)[1]
    assert label_scan(np.full_like(pixels, 255)) is None
    with monkeypatch.context() as patch:
        probability = np.rot90(teacher.detector()(pixels)).copy()
        patch.setattr(teacher, "detector", lambda: lambda *_: probability)
        assert label_scan(np.rot90(pixels).copy()) is None
    monkeypatch.setattr(teacher, "direction_classifier", lambda: lambda crops: np.ones(len(crops)))
    assert label_scan(pixels) is None
