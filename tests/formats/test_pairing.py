"""Labels go to their own image, or to none."""

import json
import time
from pathlib import PurePosixPath

import pytest
from made_sets import LINE, coco, make

from fen_lasnet_d2.formats.pairing import pair_names
from fen_lasnet_d2.formats.reading import inspect_set, read_set

YOLO = "0 0.5 0.5 0.4 0.2"


def pairs(labelled):
    return {image.regions[0].text: image.name for image in labelled.images if image.path}


@pytest.mark.parametrize("line", [LINE, YOLO])
@pytest.mark.parametrize("others", [False, True])
@pytest.mark.parametrize(
    ("labels", "images"),
    [
        ("labels/{}", "images/{}"),
        ("{}/labels", "{}/images"),
        ("Task1_{}_GT", "ch4_{}_images"),
        ("{}", "{}"),
    ],
)
def test_a_label_never_lands_in_another_split(tmp_path, labels, images, others, line):
    files = {f"{labels.format('val')}/1.txt": line, f"{images.format('train')}/1.jpg": None}
    for name, split in (("2", "val"), ("3", "train")) * others:
        files |= {
            f"{labels}/{name}.txt".format(split): line,
            f"{images}/{name}.jpg".format(split): None,
        }
    labelled = inspect_set(make(tmp_path, files))
    assert sum(image.path is not None for image in labelled.images) == 2 * others
    said = "\n".join(map(str, labelled.problems))
    assert "1.txt: no image found" in said and "1.jpg: has no labels" in said


@pytest.mark.parametrize(
    "files",
    [
        {"labels/may/1.txt": LINE, "images/june/1.jpg": None},
        {"may/1.txt": LINE, "may/2.txt": LINE, "may/2.jpg": None, "june/1.jpg": None},
        {"may/1.txt": LINE, "june/1.jpg": None, "june/2.txt": LINE, "june/2.jpg": None},
        {"may/1.txt": LINE, "june/1.jpg": None, "june/1.txt": LINE},
        {"Label.txt": "val/1.jpg\t[]", "train/1.jpg": None},
        {"may/Label.txt": "may/1.jpg\t[]\nmay/2.jpg\t[]", "may/2.jpg": None, "june/1.jpg": None},
    ],
)
def test_a_label_that_lost_its_image_takes_no_other_folders(tmp_path, files):
    labelled = read_set(make(tmp_path, files))
    assert sum(image.path is None for image in labelled.images) == 1


@pytest.mark.parametrize(
    "wanted",
    [
        {"labels/x.txt": "images/a/x.jpg", "labels/y.txt": "images/b/y.jpg"},
        {"labels/x.txt": "images/x.jpg", "labels/y.txt": "images/more/y.jpg"},
        {"labels/train/x.txt": "images/x.jpg", "labels/val/y.txt": "images/y.jpg"},
        {"x.txt": "x.jpg", "labels/y.txt": "y.jpg"},
        {"boxes/x.txt": "scans/x.jpg"},
        {"a/boxes/x.txt": "a/scans/x.jpg", "b/boxes/x.txt": "b/scans/x.jpg"},
        {"Task1_Test_GT/x.txt": "ch4_test/x.jpg", "Task1_Training_GT/x.txt": "ch4_training/x.jpg"},
    ],
)
def test_layouts_that_belong_together(tmp_path, wanted):
    files = {label: f"{LINE},{label}" for label in wanted} | dict.fromkeys(wanted.values())
    assert pairs(read_set(make(tmp_path, files))) == wanted


def test_images_do_not_borrow_a_siblings_own_labels(tmp_path):
    make(tmp_path, {"may/1.jpg": None, "june/1.jpg": None, "june/1.txt": LINE})
    with pytest.raises(ValueError, match="no labels found"):
        read_set(tmp_path / "may")


def test_a_coco_file_is_for_the_split_in_its_name(tmp_path):
    files = {"images/train/a.jpg": None, "images/val/a.jpg": None}
    make(tmp_path, files | {"annotations/instances_val.json": coco()})
    for source in tmp_path, tmp_path / "annotations/instances_val.json":
        assert read_set(source).images[0].path == tmp_path / "images/val/a.jpg"


def test_a_files_paths_lead_from_the_folder_that_explains_most(tmp_path):
    names = ["shop/a.jpg", "shop/b.jpg", "shop/shop/a.jpg"]
    lines = "\n".join(f"{name}\t{json.dumps([])}" for name in names)
    labelled = read_set(make(tmp_path, dict.fromkeys(names) | {"shop/Label.txt": lines}) / "shop")
    assert [image.path for image in labelled.images] == [tmp_path / name for name in names]


@pytest.mark.parametrize(
    ("label", "image"),
    [
        ("labels/{}/x", "images/{}/x.jpg"),
        ("{}/boxes/x", "{}/scans/x.jpg"),
        ("/home/me/set/{}/x.jpg", "{}/x.jpg"),
        ("boxes/{}/x", "scans/{}/x.jpg"),
    ],
)
def test_one_name_in_thousands_of_folders_pairs_quickly(label, image):
    wanted = {PurePosixPath(label.format(n)): PurePosixPath(image.format(n)) for n in range(2000)}
    start = time.process_time()
    assert pair_names(wanted, wanted.values()) == wanted
    assert time.process_time() - start < 2


def test_an_unrelated_folder_called_images_hides_no_sibling(tmp_path):
    make(tmp_path, {"labels/1.txt": LINE, "scans/1.jpg": None, "images/logo.png": None})
    assert read_set(tmp_path / "labels").images[0].path == tmp_path / "scans/1.jpg"
