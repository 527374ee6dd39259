import zipfile

import numpy as np
import pytest
import shapely
from helpers import blank_image
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pycocotools.coco import COCO

from fen_lasnet_d2.errors import InputError
from fen_lasnet_d2.formats.annotations import LabelledImage, Region
from fen_lasnet_d2.formats.competition import integer_quad
from fen_lasnet_d2.formats.reading import read_set
from fen_lasnet_d2.formats.writing import OUTPUT_FORMATS, write_set
from fen_lasnet_d2.geometry.boxes import boxes_to_quads

QUAD = np.array([[10.0, 10], [90, 10], [90, 40], [10, 40]])
TEXTS = ['<b>"$x_$", =1+1', "250,000", "出口", "text", "", "###"]


@pytest.fixture
def images(tmp_path):
    regions = [Region.labelled(QUAD, text, "") for text in TEXTS]
    result = []
    for name, own in (
        ("a/x.jpg", regions),
        ("b/x.jpg", regions[:1]),
        ("b/x.png", []),
        ("y.jpg", []),
    ):
        blank_image(tmp_path / "photos" / name)
        result.append(LabelledImage(name, own, tmp_path / "photos" / name, (100, 60)))
    return result


def contents(images):
    return {
        image.path.resolve(): [(r.polygon.tolist(), r.label, r.ignore) for r in image.regions]
        for image in images
    }


@pytest.mark.parametrize("format", OUTPUT_FORMATS)
def test_a_round_trip_loses_nothing(tmp_path, images, format):
    output = (
        tmp_path / "out" / {"coco": "a.json", "jsonl": "a.jsonl", "paddle": "a.txt"}.get(format, "")
    )
    write_set(images, format, output)
    back = read_set(output, images=tmp_path / "photos" if "icdar" in format else None)
    assert (back.format, back.problems) == (format, [])
    assert contents(back.images) == contents(images)


@pytest.mark.parametrize("name", ["coco.json", "jsonl.jsonl", "paddle.txt", "labelme"])
def test_polygons_and_decimals_survive(tmp_path, images, name):
    images[0].regions[0].polygon = np.array([[10.25, 10], [50, 5.5], [90, 10], [90, 40], [10, 40]])
    write_set(images, name.split(".")[0], tmp_path / name)
    assert contents(read_set(tmp_path / name).images) == contents(images)


@pytest.mark.parametrize("name", ["coco.json", "paddle.txt", "labelme"])
def test_a_page_is_saved_as_a_picture_for_labelling_tools(tmp_path, images, name):
    path = tmp_path / "photos/scan.tif"
    blank_image(path, save_all=True, append_images=[Image.new("RGB", (95, 50))])
    for page, size in ((1, (100, 60)), (2, (95, 50))):
        images.append(LabelledImage("scan.tif", [Region(QUAD)] * page, path, size, page=page))
    write_set(images, name.split(".")[0], tmp_path / "out" / name)
    back = read_set(tmp_path / "out" / name)
    assert (len(back.images), back.problems) == (6, [])
    (second,) = (image for image in back.images if image.path.name == "scan.tif-page0002.png")
    assert (len(second.regions), Image.open(second.path).size) == (2, (95, 50))


def test_pycocotools_reads_our_coco(tmp_path, images):
    write_set(images, "coco", tmp_path / "a.json")
    index = COCO(tmp_path / "a.json")
    assert index.annToMask(index.anns[1]).sum() == index.anns[1]["area"] == 2400
    assert [note["iscrowd"] for note in index.imgToAnns[1]] == [0, 0, 0, 0, 0, 1]


def test_names_cannot_lead_out_of_the_output(tmp_path):
    write_set([LabelledImage("../../x.jpg", [Region(QUAD)])], "icdar2015", tmp_path / "a.zip", True)
    assert zipfile.ZipFile(tmp_path / "a.zip").read("res_x.txt") == b"10,10,90,10,90,40,10,40\n"


def test_corrected_labels_are_not_overwritten(tmp_path, images):
    (tmp_path / "photos/y.json").write_text("mine")
    with pytest.raises(InputError, match="choose another --output"):
        write_set(images, "labelme", tmp_path / "photos")
    assert [path.read_text() for path in tmp_path.rglob("*.json")] == ["mine"]


@given(st.floats(0, 9), st.floats(0.01, 30), st.floats(0.01, 3), st.floats(-90, 90))
def test_rounded_quads_stay_clockwise(centre, width, height, degrees):
    (quad,) = boxes_to_quads(np.array([[centre, centre, width, height, degrees]]))
    ring = shapely.LinearRing(np.reshape(integer_quad(quad), (4, 2)))
    assert ring.is_simple and ring.is_ccw and shapely.Polygon(ring).area > 0


@pytest.mark.parametrize("output", ["photos/Cache.cach", "photos/a/Label.txt", "out/Label.txt"])
def test_paddle_paths_all_lead_from_one_root(tmp_path, images, output):
    output = tmp_path / output
    write_set(images, "paddle", output)
    names = [line.split("\t")[0] for line in output.read_text().splitlines()]
    root = output.parent if output.parent.name == "out" else output.parent.parent
    assert [(root / name).resolve() for name in names] == [image.path for image in images]
    assert contents(read_set(output).images) == contents(images)


def test_paddle_labels_of_earlier_releases_lead_from_two_roots(tmp_path, images):
    (tmp_path / "photos/Label.txt").write_text("photos/y.jpg\t[]\na/x.jpg\t[]\n")
    back = read_set(tmp_path / "photos/Label.txt").images
    assert [image.path for image in back] == [images[3].path, images[0].path]
