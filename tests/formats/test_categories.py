import json

import numpy as np
import pytest
from helpers import blank_image
from made_sets import QUAD, coco, make

from fen_lasnet_d2.formats.annotations import LabelledImage, Region
from fen_lasnet_d2.formats.reading import read_set
from fen_lasnet_d2.formats.writing import write_set


def labels(kind, names, declared=None):
    """One image's label file, with a box that says `Stop` for each name."""
    if kind == "coco":
        declared = declared or sorted(set(names))
        categories = [{"id": n, "name": name} for n, name in enumerate(declared)]
        box = {"bbox": [10, 10, 80, 30], "text": "Stop"}
        notes = (box | {"category_id": declared.index(name)} for name in names)
        return {"a.json": coco(*notes, categories=categories)}
    if kind == "labelme":
        shapes = [{"label": name, "description": "Stop", "points": QUAD} for name in names]
        return {"a.json": {"shapes": shapes}}
    entries = [{"key_cls": name, "transcription": "Stop", "points": QUAD} for name in names]
    return {"Label.txt": f"a.jpg\t{json.dumps(entries)}"}


def read(folder, files, format=None):
    return read_set(make(folder, {"a.jpg": None} | files), format)


@pytest.mark.parametrize("kind", ["coco", "labelme", "paddle"])
@pytest.mark.parametrize(
    ("names", "wanted"), [(["price", "name"], ["price", "name"]), (["word", "word"], ["", ""])]
)
def test_classes_are_read_where_there_are_several(tmp_path, kind, names, wanted):
    (image,) = read(tmp_path, labels(kind, names)).images
    assert [(each.category, each.text) for each in image.regions] == [(n, "Stop") for n in wanted]


def test_a_split_that_uses_one_of_several_classes_keeps_it(tmp_path):
    assert read(tmp_path, labels("coco", ["price"], ["name", "price"])).categories == ["price"]


def test_roboflows_project_is_not_a_class(tmp_path):
    files = labels("coco", ["word"], ["project", "word"])
    files["a.json"]["categories"][1]["supercategory"] = "project"
    assert read(tmp_path, files).categories == []


def test_labelme_labels_without_descriptions_are_classes_only_on_request(tmp_path):
    shapes = [{"label": name, "points": QUAD} for name in ["price", "name"] * 5]
    shapes[0]["description"] = "blurred"
    labelled = read(tmp_path, {"a.json": {"shapes": shapes}})
    assert labelled.categories == [] and "--format labelme-classes" in labelled.notes[0]
    assert read_set(tmp_path, "labelme-classes").categories == ["name", "price"]


@pytest.mark.parametrize("text", ["", "4,50"])
@pytest.mark.parametrize("name", ["coco.json", "jsonl.jsonl", "paddle.txt", "labelme"])
def test_classes_survive_conversion(tmp_path, name, text):
    blank_image(tmp_path / "a.jpg")
    regions = [Region(np.array(QUAD), text, category=each) for each in ("price", "名前")]
    regions.append(Region(np.array(QUAD), ignore=True, category="price"))
    image = LabelledImage("a.jpg", regions, tmp_path / "a.jpg", (100, 60))
    write_set([image], name.split(".")[0], tmp_path / name)
    (back,) = read_set(tmp_path / name).images
    assert [(r.category, r.label) for r in back.regions] == [(r.category, r.label) for r in regions]
