"""The JSON formats, as the labelling tools write them."""

import base64
import json

import numpy as np
import pytest
import shapely
from helpers import blank_image
from made_sets import QUAD, coco, make, summary
from pycocotools import mask

from fen_lasnet_d2.errors import InputError
from fen_lasnet_d2.formats.reading import read_set
from fen_lasnet_d2.images import Picture

FLAT = np.ravel(QUAD).tolist()


def regions_of(folder, content, name="a.json"):
    (image,) = read_set(make(folder, {"a.jpg": None, name: content})).images
    return image.regions


@pytest.mark.parametrize("segmentation", [[], [[30, 25, 70, 25, 70, 35, 30, 35]]])
def test_cvats_boxes_turn_clockwise_about_their_centre(tmp_path, segmentation):
    note = {"bbox": [30, 25, 40, 10], "segmentation": segmentation, "iscrowd": "0"}
    attributes = {"occluded": False, "rotation": 40, "text": "Stop"}
    (region,) = regions_of(tmp_path, coco(note | {"attributes": attributes}))
    wanted = shapely.affinity.rotate(shapely.box(30, 25, 70, 35), 40)
    assert shapely.Polygon(region.polygon).symmetric_difference(wanted).area < 1e-6
    along = region.polygon[1] - region.polygon[0]
    assert np.degrees(np.arctan2(along[1], along[0])) == pytest.approx(40)
    assert (region.text, region.ignore) == ("Stop", False)


def test_a_curved_mask_is_traced_and_not_filled_in(tmp_path):
    distance = np.hypot(*(np.indices((60, 100)) + 0.5 - np.reshape([60, 50], (2, 1, 1))))
    arch = (distance > 30) & (distance < 45)
    runs = mask.encode(np.asfortranarray(arch, np.uint8))
    (region,) = regions_of(
        tmp_path, coco({"segmentation": runs | {"counts": runs["counts"].decode()}})
    )
    assert shapely.Polygon(region.polygon).area == pytest.approx(arch.sum(), rel=0.05)


def test_bezier_curves_become_a_polygon(tmp_path):
    controls = [10, 30, 30, 5, 70, 5, 90, 30, 90, 50, 70, 25, 30, 25, 10, 50]
    (region,) = regions_of(tmp_path, coco({"bbox": [10, 11, 80, 39], "bezier_pts": controls}))
    assert region.polygon[[0, 7, 8, 15]].tolist() == [[10, 30], [90, 30], [90, 50], [10, 50]]
    assert shapely.Polygon(region.polygon).area == pytest.approx(1600)


@pytest.mark.parametrize(
    ("key", "illegible"),
    [
        ("mask", {"legibility": "illegible"}),
        ("polygon", {"legibility": "illegible"}),
        ("points", {"utf8_string": "."}),
    ],
)
def test_coco_text_and_textocr(tmp_path, key, illegible):
    note = {"image_id": 7, "bbox": [0, 0, 5, 5], key: FLAT}
    document = {
        "imgs": {"7": coco()["images"][0]},
        "anns": {"1": note | {"utf8_string": "Stop"}, "2": note | illegible},
    }
    legible, other = regions_of(tmp_path, document)
    assert (summary([legible]), other.ignore) == ([(QUAD, "Stop", False)], True)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", coco({"bbox": [50, 30, 40, 10, 15]}), "annotation 0: expected a bbox"),
        ("a.json", coco({"segmentation": {"size": [6, 9], "counts": [1, 99]}}), "runs do not fit"),
        ("a.json", {"shapes": [{"points": [[1, 2, 3], [4, 5, 6]]}]}, "shape 1: expected x and y"),
        ("a.json", '[{"image_id": 7, "bbox": [1, 2, 3, 4]}]', "a.json is not COCO with its"),
        ("a.xml", "<annotation/>", "Pascal VOC"),
        ("Cache.cach", "x/a.jpg\t[]", "give the file itself"),
    ],
)
def test_what_is_not_read_is_refused_by_name(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=cause):
        regions_of(tmp_path / "set", content, name)


def test_x_anylabeling_keeps_its_text_in_the_description(tmp_path):
    shape = {"label": "text", "points": QUAD, "shape_type": "quadrilateral", "difficult": False}
    shapes = [
        shape | {"description": "Stop"},
        shape | {"description": "blur", "difficult": True},
        shape | {"description": None, "shape_type": "rectangle"},
    ]
    regions = regions_of(tmp_path, {"shapes": shapes, "imagePath": "a.jpg"})
    assert summary(regions) == [(QUAD, "Stop", False), (QUAD, "blur", True), (QUAD, "", False)]
    assert not any(region.category for region in regions)


def test_labelme_with_only_its_embedded_image(tmp_path):
    for size in (100, 60), (120, 70):
        blank_image(tmp_path / "gone.png", size)
        data = base64.b64encode((tmp_path / "gone.png").read_bytes()).decode()
        (tmp_path / "gone.png").unlink()
        document = {"shapes": [{"label": "Stop", "points": QUAD}], "imageData": data}
        labelled = read_set(make(tmp_path, {"set/a.json": document}) / "set")
        assert (Picture(labelled.images[0].path).size, labelled.problems) == (size, [])
    assert [path.name for path in (tmp_path / "set").iterdir()] == ["a.json"]


def test_a_lone_labelme_file_finds_the_image_beside_it(tmp_path):
    make(tmp_path, {"a.jpg": None, "a.json": {"shapes": [], "imagePath": "C:\\was.jpg"}})
    assert read_set(tmp_path / "a.json").images[0].path == tmp_path / "a.jpg"


def test_paddles_bare_corners_and_spelt_out_flags(tmp_path):
    entries = [QUAD, {"points": QUAD, "transcription": 12, "difficult": "false"}]
    regions = regions_of(tmp_path, f"a.jpg\t{json.dumps(entries)}", "det_results.txt")
    assert summary(regions) == [(QUAD, "", False), (QUAD, "12", False)]
