import numpy as np
import pytest
import shapely
from made_pdfs import make_pdf, picture, stream, text

from fen_lasnet_d2.formats.pdf import page_regions
from fen_lasnet_d2.pdf import open_page

SCALE = 2


def regions(content, level="words", **options):
    return page_regions(make_pdf(content, **options), 1, level, SCALE)


def texts(content, level="words", **options):
    return [region.text for region in regions(content, level, **options) if not region.ignore]


def ink_outside(found, content, **options):
    """How many dark pixels no region holds."""
    with open_page(make_pdf(content, **options), 1) as page:
        rows, columns = np.nonzero(page.render(page.size(SCALE)).min(axis=2) < 128)
    assert len(rows)
    covered = shapely.union_all([shapely.Polygon(region.polygon) for region in found])
    return (~shapely.intersects_xy(covered, columns + 0.5, rows + 0.5)).sum()


def test_words_keep_their_signs_and_lines_end_at_wide_gaps():
    content = (
        text(20, 150, "Total, net: -12.50") + text(200, 150, "paid") + text(20, 136, "in full")
    )
    assert texts(content) == ["Total,", "net:", "-12.50", "paid", "in", "full"]
    assert texts(content, "lines") == ["Total, net: -12.50", "paid", "in full"]


def test_a_box_is_the_ink_with_a_margin_and_a_sign_gets_a_least_size():
    word, dash = regions(text(20, 100, "HH - ", size=50))
    # Helvetica's H is 0.72 em high, and begins 0.08 em after its origin.
    top_left = SCALE * np.array([20 + 50 * (0.08 - 0.09), 100 - 50 * (0.72 + 0.09)])
    assert word.polygon[0] == pytest.approx(top_left, abs=2.5)
    assert word.polygon[2, 1] == pytest.approx(SCALE * (100 + 50 * 0.09), abs=1)
    assert np.ptp(dash.polygon[:, 1]) == pytest.approx(SCALE * 50 * (0.46 + 0.18), abs=1)


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_labels_follow_the_pages_rotation_and_crop_box(rotation):
    content, page = text(60, 120, "Turned page"), f"/Rotate {rotation} /CropBox [40 30 280 170]"
    found = regions(content, "lines", page=page)
    assert [(line.text, line.ignore) for line in found] == [("Turned page", False)]
    assert ink_outside(found, content, page=page) == 0
    dx, dy = found[0].polygon[1] - found[0].polygon[0]
    assert round(np.degrees(np.arctan2(dy, dx))) % 360 == rotation


def test_monospaced_and_justified_rows_stay_whole():
    assert texts(text(20, 150, "a b  c", "Mono"), "lines") == ["a b", "c"]
    justified = text(10, 150, "some very wide spaces here", before="10 Tw")
    assert texts(justified, "lines") == ["some very wide spaces here"]
    assert len(texts(text(10, 150, "10 20 30 40 50", before="10 Tw"), "lines")) == 5


def test_rules_and_leaders_split_lines_and_are_background():
    cells = text(20, 150, "10") + text(41, 150, "20")
    assert texts(cells, "lines") == ["10 20"]
    found = regions(cells + "37 100 m 37 190 l S", "lines")
    assert [(line.text, line.ignore) for line in found] == [("10", False), ("20", False)]
    found = regions(text(20, 150, "Index..........7") + text(20, 120, "________"), "lines")
    assert [line.text for line in found] == ["Index", "7"]


def test_a_column_of_dashes_is_not_a_leader():
    assert texts("".join(text(20, y, "-") for y in range(100, 180, 14))) == ["-"] * 6


@pytest.mark.parametrize(
    "unseen",
    [
        text(20, 100, "invisible", before="3 Tr"),
        text(20, 100, "white", before="1 g"),
        text(20, 100, "covered") + "1 g 10 90 100 30 re f",
        text(400, 100, "outside"),
    ],
)
def test_text_that_cannot_be_seen_has_no_label(unseen):
    assert [word.text for word in regions(text(20, 150, "seen") + unseen)] == ["seen"]


def test_light_text_on_a_dark_ground_is_labelled():
    assert texts("10 90 100 30 re f " + text(20, 100, "white", before="1 g")) == ["white"]


@pytest.mark.parametrize(
    "content",
    [
        picture(20, 20, 90, 60),
        picture(0, 0, 300, 200) + text(20, 100, "recognised", before="3 Tr"),
        text(20, 100, "a + b", "Math"),
        text(20, 100, "slanted", before="0.8 0.6 -0.6 0.8 80 0 Tm"),
        text(20, 100, "HALF") + "1 g 10 90 100 15 re f",
        text(20, 100, "first") + text(20.5, 100, "OVER"),
        "20 100 m 25 112 l 30 100 l 34 112 l 38 100 l S",
    ],
    ids=["picture", "ocr", "formula", "slanted", "half covered", "overprinted", "outlines"],
)
@pytest.mark.parametrize("level", ["words", "lines"])
def test_what_the_layer_does_not_vouch_for_is_dont_care(content, level):
    found = regions(content, level)
    assert all(region.ignore for region in found)
    assert ink_outside(found, content) == 0


def test_a_filled_field_is_dont_care():
    field = "<< /Subtype /Widget /FT /Tx /T (a) /V (Jones) /F 4 /Rect [20 90 120 110] "
    look = stream(text(2, 5, "Jones"), "/Subtype /Form /BBox [0 0 100 20] /Resources 3 0 R")
    options = {
        "page": "/Annots [5 0 R]",
        "catalog": "/AcroForm << /Fields [5 0 R] >>",
        "extra": [field + "/AP << /N 6 0 R >> >>", look],
    }
    found = regions("", **options)
    assert all(region.ignore for region in found)
    assert ink_outside(found, "", **options) == 0


def test_empty_pages_frames_and_check_boxes_are_background():
    assert regions("") == regions("20 20 200 100 re S 40 150 10 10 re S") == []
