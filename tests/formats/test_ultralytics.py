import zipfile

import pytest
from made_sets import make

from fen_lasnet_d2.errors import InputError
from fen_lasnet_d2.formats.reading import read_set

BOX = "0.5 0.5 0.4 0.2"
NAMES = "names:\n  0: price\n  1: no\n"


def ultralytics_set(folder, description, layout="{kind}/{split}"):
    files = {"data.yaml": description}
    for split, number in ("train", 0), ("val", 1):
        images, labels = (layout.format(kind=kind, split=split) for kind in ("images", "labels"))
        files |= {f"{images}/1.jpg": None, f"{images}/2.jpg": None}
        files[f"{labels}/1.txt"] = f"{number} {BOX}"
    return make(folder, files)


def classes(labelled, root):
    return {
        image.path.relative_to(root).as_posix(): [region.category for region in image.regions]
        for image in labelled.images
    }


@pytest.mark.parametrize("layout", ["{kind}/{split}", "{split}/{kind}"])
@pytest.mark.parametrize("kind", ["images", "labels"])
def test_either_folder_gives_that_split_with_names_and_backgrounds(tmp_path, layout, kind):
    ultralytics_set(tmp_path, NAMES, layout)
    labelled = read_set(tmp_path / layout.format(kind=kind, split="val"))
    images = layout.format(kind="images", split="val")
    assert classes(labelled, tmp_path) == {f"{images}/1.jpg": ["no"], f"{images}/2.jpg": []}
    assert labelled.problems == [] and "without text" in labelled.notes[0]


@pytest.mark.parametrize("source", ["data.yaml", ""])
@pytest.mark.parametrize(
    ("description", "layout"),
    [
        (f"path: /gone\ntrain: images/train\nval: [images/val]\ntest:\n{NAMES}", "{kind}/{split}"),
        (
            "train: ../train/images\nval: ../val/images\ntest: ../test/images\nnames: [price, no]",
            "{split}/{kind}",
        ),
    ],
)
def test_a_description_gives_its_splits(tmp_path, description, layout, source):
    labelled = read_set(ultralytics_set(tmp_path, description, layout) / source)
    assert sorted(classes(labelled, tmp_path).values()) == [[], [], ["no"], ["price"]]
    assert (labelled.categories, labelled.problems) == (["no", "price"], [])


def test_a_split_may_be_a_list_of_images(tmp_path):
    ultralytics_set(tmp_path, f"val: val.txt\n{NAMES}")
    make(tmp_path, {"val.txt": "./images/val/2.jpg\n./images/train/1.jpg\n"})
    labelled = read_set(tmp_path / "data.yaml")
    assert classes(labelled, tmp_path) == {"images/train/1.jpg": ["price"], "images/val/2.jpg": []}
    assert labelled.problems == []


def test_outside_that_layout_an_image_without_labels_is_reported(tmp_path):
    files = {"a.jpg": None, "b.jpg": None, "a.txt": f"1 {BOX}\n2 {BOX}", "classes.txt": "x\ny\n"}
    labelled = read_set(make(tmp_path, files))
    assert classes(labelled, tmp_path) == {"a.jpg": ["y", "2"]}
    assert [each.message for each in labelled.problems] == [
        "class 2 has no name",
        "has no labels; skipped",
    ]


def test_a_zip_holds_its_own_names(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("obj.names", "price\nname\n")
        archive.writestr("obj_train_data/a.txt", f"1 {BOX}")
    make(tmp_path, {"photos/a.jpg": None})
    assert read_set(tmp_path / "a.zip", images=tmp_path / "photos").categories == ["name"]


@pytest.mark.parametrize(
    ("description", "cause"),
    [
        ("train: [", "expected YAML"),
        ("train: nowhere", "to lead to images"),
        ("train: images/train\nkpt_shape: [4, 2]", "key points"),
    ],
)
def test_a_wrong_description_is_named(tmp_path, description, cause):
    with pytest.raises(InputError, match=cause):
        read_set(ultralytics_set(tmp_path, description) / "data.yaml")


def test_a_split_that_is_not_there_is_counted(tmp_path):
    ultralytics_set(tmp_path, "train: images/train\nval: images/vall")
    assert "train 2, val 0" in read_set(tmp_path / "data.yaml").notes[0]
