import json
import zipfile

import numpy as np
import pytest
import shapely
from helpers import blank_image, exif
from hypothesis import given
from hypothesis import strategies as st
from made_sets import LINE, QUAD, coco, make, one, summary

from fen_lasnet_d2.errors import InputError
from fen_lasnet_d2.formats import competition
from fen_lasnet_d2.formats.reading import inspect_set, read_set


@pytest.mark.parametrize(
    "text",
    [
        f"{LINE},Stop\n{LINE},###\n",
        f"\ufeff{LINE},Stop\r\n\r\n{LINE},###",
        f"{LINE},Stop\r{LINE},###\r",
        f"\n  {LINE.replace(',', ', ')}, Stop \n{LINE.replace(',', '.0,')},###\n\n",
    ],
)
def test_untidy_files_equal_the_clean_one(tmp_path, text):
    labelled, regions = one(tmp_path, text)
    assert summary(regions) == [(QUAD, "Stop", False), (QUAD, "###", True)]
    assert (labelled.format, labelled.problems) == ("icdar2015", [])


@pytest.mark.parametrize(
    "text", ["250,000", "1,250,500", "5,120,250,500", "1,000,000,000", "a,b", ",", "12", ""]
)
def test_commas_and_numbers_in_text_stay_text(tmp_path, text):
    assert summary(one(tmp_path, f"{LINE},{text}")[1]) == [(QUAD, text, False)]


@given(
    st.lists(st.integers(-999, 9999), min_size=8, max_size=8),
    st.text(st.characters(exclude_categories=["C", "Z"]), max_size=12),
)
def test_any_quad_line_parses_back(numbers, text):
    region = competition.parse_quad(",".join([*map(str, numbers), text]), "")
    assert (region.polygon.ravel().tolist(), region.text) == (numbers, text)


@pytest.mark.parametrize(
    ("line", "format", "text"),
    [
        ('10, 10, 90, 40, "Stop, look"', "icdar2013", "Stop, look"),
        ('10 10 90 40 "Stop"', "icdar2013", "Stop"),
        ("10,10,90,40", "icdar2013", ""),
        (LINE, "icdar2015", ""),
        (f"{LINE},Latin,Exit, now", "mlt", "Exit, now"),
        ("0 0 10 10 80 30 0.0", "td500", ""),
        ("0 0.1 0.16666667 0.9 0.16666667 0.9 0.66666667 0.1 0.66666667", "yolo", ""),
        ("0 0.5 0.41666667 0.8 0.5", "yolo", ""),
    ],
)
def test_each_line_format_is_recognised(tmp_path, line, format, text):
    labelled, (region,) = one(tmp_path, line)
    assert (labelled.format, region.text, region.ignore) == (format, text, False)
    np.testing.assert_allclose(region.polygon, QUAD, atol=1e-4)


def test_longer_polygons_show_in_their_lines(tmp_path):
    text = f"10,10,50,5,90,10,90,40,50,35,10,40,Arc\n{LINE},250,000\n{LINE},###"
    labelled, regions = one(tmp_path, text)
    assert labelled.format == "polygons"
    assert [(len(r.polygon), r.text) for r in regions] == [(6, "Arc"), (4, "250,000"), (4, "###")]


def test_td500_turns_clockwise_and_difficult_is_dont_care(tmp_path):
    _, (region,) = one(tmp_path, f"0 1 30 25 40 10 {np.pi / 2}")
    np.testing.assert_allclose(region.polygon, [[55, 10], [55, 50], [45, 50], [45, 10]])
    assert region.ignore


@pytest.mark.parametrize("start", range(4))
@pytest.mark.parametrize("step", [1, -1])
def test_corners_come_out_clockwise_from_any_order(tmp_path, start, step):
    corners = [[200, 100], [400, 300], [340, 360], [140, 160]]
    line = ",".join(map(str, np.roll(corners[::step], start, axis=0).ravel()))
    polygon = one(tmp_path, line, (500, 500))[1][0].polygon.tolist()
    assert np.roll(polygon, -polygon.index(corners[0]), axis=0).tolist() == corners


def test_broken_polygons_are_mended_and_reported_once(tmp_path):
    text = "10,10,90,40,90,10,10,40,bow\n5,5,9,9,7,7,6,6,flat\n5,5,9,9,two\n"
    labelled = read_set(make(tmp_path, {"a.jpg": None, "a.txt": text}), "polygons")
    bow, flat, two = labelled.images[0].regions
    assert (bow.ignore, flat.ignore, two.ignore) == (False, True, True)
    assert shapely.Polygon(bow.polygon).area == 2400
    assert sorted(problem.place[-7:] for problem in labelled.problems) == [
        "a.txt:1",
        "a.txt:2",
        "a.txt:3",
    ]


def test_empty_missing_and_orphaned_labels(tmp_path):
    files = {"a.jpg": None, "a.txt": LINE, "b.jpg": None, "b.txt": "", "c.jpg": None, "d.txt": LINE}
    labelled = read_set(make(tmp_path, files | {"README.txt": "Our photos"}))
    assert [(i.name, len(i.regions)) for i in labelled.images if i.path] == [
        ("a.jpg", 1),
        ("b.jpg", 0),
    ]
    said = "\n".join(map(str, labelled.problems))
    assert "c.jpg: has no labels" in said and "d.txt: no image found" in said


@pytest.mark.parametrize(
    "bad", ["10,10,90,10,90,forty,10,40,x", "10,10,90,10,90,40,10", "nan," * 8]
)
def test_an_unreadable_line_names_file_line_and_expectation(tmp_path, bad):
    with pytest.raises(InputError, match=r"gt_a\.txt:2: expected x1,y1"):
        one(tmp_path, f"{LINE},a\n{bad}\n")


@pytest.mark.parametrize(
    ("text", "cause"),
    [("0 10 10 90 10 90 40 10 40", "fractions"), (f"1,2,8,9\n1,2,8,9\n{LINE}", "not a quad")],
)
def test_lines_that_would_pass_for_another_format_are_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        one(tmp_path, text)


def test_another_encoding_is_named(tmp_path):
    make(tmp_path, {"a.jpg": None})
    (tmp_path / "a.txt").write_text(f"{LINE},Café", encoding="utf-16")
    with pytest.raises(InputError, match=r"a\.txt: not UTF-8"):
        read_set(tmp_path)


@pytest.mark.parametrize(
    ("image", "label", "source"),
    [
        ("x.JPG", "gt_x.txt", ""),
        ("x.v2.jpg", "x.v2.TXT", ""),
        ("x.jpg", "x.jpg.txt", ""),
        ("gt_x.png", "gt_x.txt", ""),
        ("x.jpg", "labels/x.txt", ""),
        ("images/x.jpg", "labels/gt_x.txt", ""),
        ("images/x.jpg", "labels/gt_x.txt", "images"),
        ("images/x.jpg", "labels/gt_x.txt", "labels"),
        ("写真 1.jpg", "写真 1.txt", ""),
    ],
)
def test_labels_find_their_images(tmp_path, image, label, source):
    litter = {"__MACOSX/._x.txt": "\0\5", ".DS_Store": "\0", "labels/._x.txt": "\0"}
    labelled = read_set(make(tmp_path, {image: None, label: LINE} | litter) / source)
    assert [each.path for each in labelled.images] == [tmp_path / image]
    assert labelled.problems == []


def test_like_named_images_pair_by_their_folders(tmp_path):
    files = {f"images/{part}/1.jpg": None for part in ("train", "val")}
    files |= {f"labels/{part}/1.txt": f"{LINE},{part}" for part in ("train", "val")}
    pairs = [
        (i.path.parent.name, i.regions[0].text) for i in read_set(make(tmp_path, files)).images
    ]
    assert pairs == [("train", "train"), ("val", "val")]


def test_a_label_that_fits_two_images_is_not_guessed(tmp_path):
    with pytest.raises(InputError, match="could mean"):
        read_set(make(tmp_path, {"x.jpg": None, "x.png": None, "x.txt": LINE}))


def test_a_zip_of_labels(tmp_path):
    with zipfile.ZipFile(tmp_path / "gt.zip", "w") as archive:
        archive.writestr("gt_img_7.txt", f"\ufeff{LINE},a\r\n")
        archive.writestr("__MACOSX/._gt_img_7.txt", "\0")
    (image,) = read_set(tmp_path / "gt.zip", need_images=False).images
    assert (image.name, summary(image.regions)) == ("img_7", [(QUAD, "a", False)])


def test_labelme_rectangles_polygons_and_a_stale_path(tmp_path):
    shapes = [
        {"label": "Stop", "shape_type": "rectangle", "points": [[90, 10], [10, 40]]},
        {"label": "###", "shape_type": "polygon", "points": QUAD},
    ]
    document = {
        "shapes": shapes,
        "imagePath": "C:\\old\\was.jpg",
        "imageWidth": 100,
        "imageHeight": 60,
    }
    (image,) = read_set(make(tmp_path, {"a.jpg": None, "a.json": document})).images
    assert image.path == tmp_path / "a.jpg"
    assert summary(image.regions) == [(QUAD, "Stop", False), (QUAD, "###", True)]


@pytest.mark.parametrize("source", ["shop", "shop/Label.txt"])
def test_ppocrlabel_paths_start_with_the_folders_name(tmp_path, source):
    entries = [{"transcription": "Stop", "points": QUAD, "difficult": False}]
    files = {
        "shop/a.jpg": None,
        "shop/Label.txt": f"shop/a.jpg\t{json.dumps(entries)}\n",
        "shop/fileState.txt": "D:\\shop\\a.jpg\t1\n",
    }
    labelled = read_set(make(tmp_path, files) / source)
    assert (labelled.format, labelled.images[0].path.name) == ("paddle", "a.jpg")
    assert summary(labelled.images[0].regions) == [(QUAD, "Stop", False)]


def test_coco_polygons_boxes_and_masks(tmp_path):
    runs = [610, *[30, 30] * 79, 30, 620]
    document = coco(
        {"segmentation": [np.ravel(QUAD).tolist()], "text": "Stop"},
        {"bbox": [10, 10, 80, 30], "segmentation": []},
        {"segmentation": {"size": [60, 100], "counts": runs}, "iscrowd": 1},
    )
    files = {"images/a.jpg": None, "annotations/train.json": document}
    for source in (make(tmp_path, files), tmp_path / "annotations/train.json"):
        (image,) = read_set(source).images
        assert image.path.samefile(tmp_path / "images/a.jpg")
        assert [(sorted(p), t, i) for p, t, i in summary(image.regions)] == [
            (sorted(QUAD), *rest) for rest in [("Stop", False), ("", False), ("", True)]
        ]


def test_damaged_json_and_a_wrong_size_are_errors(tmp_path):
    with pytest.raises(InputError, match=r"a\.json: expected JSON.*line 1"):
        read_set(make(tmp_path, {"a.jpg": None, "a.json": '{"shapes": ['}))
    with pytest.raises(InputError, match="is 100x60, but was labelled at 200x120"):
        read_set(make(tmp_path, {"a.json": coco(size=(200, 120))}))


def test_two_formats_in_one_set_need_a_choice(tmp_path):
    make(tmp_path, {"a.jpg": None, "a.txt": LINE, "all.json": coco()})
    with pytest.raises(InputError, match="coco and icdar2015 labels; choose with --format"):
        read_set(tmp_path)
    assert len(read_set(tmp_path, "icdar2015").images[0].regions) == 1


TURNED = [[50, 10], [50, 90], [20, 90], [20, 10]]


@pytest.mark.parametrize(
    ("name", "content", "wanted", "reported"),
    [
        ("a.gt", "0 0 10 10 80 30 0", TURNED, False),
        ("a.txt", "20,10,50,10,50,90,20,90", TURNED, False),
        ("a.txt", "70,10,90,10,90,40,70,40", [[50, 70], [50, 90], [20, 90], [20, 70]], True),
        ("a.json", coco({"bbox": [20, 10, 30, 80]}, size=(60, 100)), TURNED, False),
        ("a.json", coco({"bbox": [10, 10, 80, 30]}, size=(100, 60)), TURNED, True),
    ],
)
def test_labels_on_a_rotated_photo(tmp_path, name, content, wanted, reported):
    blank_image(tmp_path / "a.jpg", exif=exif(6))
    labelled = inspect_set(make(tmp_path, {name: content}))
    assert labelled.images[0].size == (60, 100)
    assert sorted(labelled.images[0].regions[0].polygon.tolist()) == sorted(wanted)
    assert ["EXIF" in problem.message for problem in labelled.problems] == [True] * reported
