"""The formats with a line for each region, and telling them apart."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_sets import LINE, QUAD, make, one, summary

from fen_lasnet_d2.errors import InputError
from fen_lasnet_d2.formats import polygons, yolo
from fen_lasnet_d2.formats.annotations import LabelledImage, Region
from fen_lasnet_d2.formats.reading import inspect_set, read_set
from fen_lasnet_d2.formats.writing import write_set

ARCH = [[10, 20], [50, 5], [90, 20], [90, 50], [50, 35], [10, 50]]


def band(count):
    """A wavy strip with this many corners along each edge."""
    top = np.column_stack([np.linspace(10, 90, count), 20 + 8 * np.sin(np.arange(count))]).round()
    return np.concatenate([top, (top + np.array([0, 20]))[::-1]]).astype(int).tolist()


def joined(points, within=",", between=None):
    return (between or within).join(f"{x}{within}{y}" for x, y in points)


@pytest.mark.parametrize("text", ["", "Arc de 12"])
@pytest.mark.parametrize("gaps", [",,", "\t\t", "  ", ", ", ",\t"])
@pytest.mark.parametrize("points", [ARCH[:5], ARCH, band(7), band(16), band(20)])
def test_a_polygon_is_read_whole_whatever_separates_it(tmp_path, points, gaps, text):
    labelled, regions = one(tmp_path, joined(points, *gaps) + gaps[1] + text)
    assert (labelled.format, summary(regions)) == ("polygons", [(points, text, False)])


@pytest.mark.parametrize("text", ["12 34 56 78 High St", "5,25", "250,500", "250,500,EUR"])
def test_numbers_in_a_quads_text_are_not_corners(tmp_path, text):
    labelled, regions = one(tmp_path, f"{LINE},{text}")
    assert (labelled.format, summary(regions)) == ("icdar2015", [(QUAD, text, False)])


def test_a_price_among_polygons_stays_text(tmp_path):
    _, regions = one(tmp_path, f"{joined(ARCH)},Arc\n{LINE},250,500")
    assert summary(regions)[1] == (QUAD, "250,500", False)


def test_a_lone_polygon_among_many_quads_is_not_cut(tmp_path):
    files = {f"{number}.txt": f"{LINE},a" for number in range(300)} | {"1.txt": joined(ARCH)}
    with pytest.raises(InputError, match="--format polygons or --format icdar2015"):
        read_set(make(tmp_path, files), need_images=False)
    assert read_set(tmp_path, "polygons", need_images=False).images[1].regions[0].polygon.size == 12


def test_total_texts_own_lines_may_wrap(tmp_path):
    text = (
        "x: [[10 50 90\n  90 50 10]], y: [[20  5 20 50 35 50]], ornt: [u'c'], "
        'transcriptions: [u"Jo\'s, too"]\n'
        "x: [[10 90 90 10]], y: [[10 10 40 40]], ornt: [u'#'], transcriptions: [u'#']\n"
    )
    labelled = read_set(make(tmp_path, {"img1.jpg": None, "poly_gt_img1.txt": text}))
    assert summary(labelled.images[0].regions) == [(ARCH, "Jo's, too", False), (QUAD, "#", True)]


def test_both_forms_of_ctw1500(tmp_path):
    points = np.array(band(7))
    low, high = points.min(axis=0), points.max(axis=0)
    labelled, regions = one(tmp_path, joined([low, high, *(points - low)]))
    assert (labelled.format, summary(regions)) == ("ctw1500", [(band(7), "", False)])
    _, regions = one(tmp_path, f"{joined(points)},####Cafe\n{joined(points)},#######")
    assert summary(regions) == [(band(7), "Cafe", False), (band(7), "###", True)]


def test_rctw_has_a_flag_before_its_quoted_text(tmp_path):
    _, regions = one(tmp_path, f'{LINE},0,"a,b"\n{LINE},1,"c"')
    assert summary(regions) == [(QUAD, "a,b", False), (QUAD, "c", True)]


@pytest.mark.parametrize(
    ("line", "points", "score"),
    [
        (
            "0 0.1 0.2 0.3 0.18 0.5 0.2 0.5 0.3 0.3 0.28 0.1 0.3",
            [[10, 20], [30, 18], [50, 20], [50, 30], [30, 28], [10, 30]],
            None,
        ),
        ("0 0.3 0.25 0.4 0.1 0.91", [[10, 20], [50, 20], [50, 30], [10, 30]], 0.91),
        ("0 0.3 0.25 0.4 0.1 0.91 17", [[10, 20], [50, 20], [50, 30], [10, 30]], 0.91),
        ("0 0.1 0.1 0.9 0.1 0.9 0.4 0.1 0.4 0.5", QUAD, 0.5),
    ],
)
def test_yolo_polygons_and_confidences(tmp_path, line, points, score):
    labelled, (region,) = one(tmp_path, line, (100, 100))
    assert (labelled.format, labelled.problems, region.score) == ("yolo", [], score)
    np.testing.assert_allclose(region.polygon, points)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2,0.3,0.25,0.4,0.1", "holds fractions"),
        ("0.1,0.1,0.9,0.1,0.9,0.4,0.1,0.4,Stop", "holds fractions"),
        ("10 10 90 40\n10 10 90 40\n0 0.3 0.25 0.4 0.1", "holds fractions"),
        ("1 50 25 80 30", "YOLO in pixels"),
        ("2 10 10 90 10 90 40 10 40", "YOLO in pixels"),
        ("50 25 80 30 0.3 0.9", "too many numbers"),
        ("50,40,30,10\n60,10,20,8\n70,30,9,9", "x,y,width,height"),
    ],
)
def test_doubtful_lines_are_refused_by_name(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        one(tmp_path, text)


def test_a_set_of_sub_pixel_boxes_is_a_problem(tmp_path):
    shapes = [{"label": "a", "shape_type": "rectangle", "points": [[0.1, 0.1], [0.5, 0.3]]}]
    (problem,) = inspect_set(make(tmp_path, {"a.jpg": None, "a.json": {"shapes": shapes}})).problems
    assert problem.fatal and "smaller than a pixel" in problem.message


@pytest.mark.parametrize(
    ("name", "text", "wanted"),
    [
        ("res_a.txt", f"{LINE},0.93\n{LINE},1", [(0.93, ""), (1, "")]),
        ("res_a.txt", f"{LINE},0.5,250,000", [(0.5, "250,000")]),
        ("a.txt", '10,10,90,40,0.5,"Stop"', [(0.5, "Stop")]),
        ("a.txt", f"{joined(ARCH)},0.25", [(0.25, "")]),
        ("a.txt", f"{LINE},0.93\n{LINE},Total", [(None, "0.93"), (None, "Total")]),
        ("gt_a.txt", f"{LINE},0.93", [(None, "0.93")]),
    ],
)
def test_a_confidence_on_every_line_is_a_score(tmp_path, name, text, wanted):
    (image,) = read_set(make(tmp_path, {"a.jpg": None, name: text})).images
    assert [(region.score, region.text) for region in image.regions] == wanted


@pytest.mark.parametrize(("format", "count"), [("icdar2015", 8), ("icdar2013", 4)])
def test_ground_truth_without_text_keeps_its_last_comma(tmp_path, format, count):
    write_set([LabelledImage("a.jpg", [Region(np.array(QUAD))])], format, tmp_path)
    assert re.fullmatch(rf"(\d+,){{{count}}}\n", (tmp_path / "gt_a.txt").read_text())
    assert summary(read_set(tmp_path, need_images=False).images[0].regions) == [(QUAD, "", False)]


@pytest.mark.parametrize("points", [QUAD, ARCH])
@pytest.mark.parametrize("start", range(4))
def test_a_clockwise_polygon_keeps_its_first_corner(tmp_path, points, start):
    points = points[start:] + points[:start]
    assert one(tmp_path, f"{joined(points)},a")[1][0].polygon.tolist() == points


def test_a_mended_polygon_keeps_its_first_corner(tmp_path):
    text = f"90,40,10,40,90,10,10,10,crossed\n{joined([*QUAD, QUAD[0]])},closed"
    crossed, closed = (
        read_set(make(tmp_path, {"a.jpg": None, "a.txt": text}), "polygons").images[0].regions
    )
    assert (crossed.polygon.tolist(), closed.polygon.tolist()) == (QUAD[2:] + QUAD[:2], QUAD)


@given(
    st.lists(st.tuples(st.integers(-99, 9999), st.integers(-99, 9999)), min_size=3, max_size=20),
    st.sampled_from([",", ", ", "\t", " "]),
    st.from_regex(r"[a-z][a-z0-9, ]{0,9}[a-z]", fullmatch=True),
)
def test_any_polygon_line_parses_back(points, gap, text):
    region = polygons.parse_polygon(joined(points, gap) + gap + text, "")
    assert (list(map(tuple, region.polygon.tolist())), region.text) == (points, text)


@given(
    st.lists(st.tuples(st.floats(0, 1), st.floats(0, 1)), min_size=3, max_size=20),
    st.none() | st.floats(0, 1),
)
def test_any_yolo_polygon_parses_back(points, score):
    region = yolo.parse_line(f"7 {joined(points, ' ')}" + f" {score}" * (score is not None), "")
    assert list(map(tuple, region.polygon.tolist())) == points
    assert (region.score, region.category) == (score, "7")


@pytest.mark.parametrize("mark", ["###,,", '"###"'])
def test_dont_care_survives_a_spreadsheet(tmp_path, mark):
    assert one(tmp_path, f"{LINE},{mark}")[1][0].ignore
