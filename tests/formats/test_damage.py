"""Whatever is wrong in a label file, only `InputError` comes out."""

import json
import os
import zipfile

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from made_sets import LINE, QUAD, coco, make

from fen_lasnet_d2.errors import InputError
from fen_lasnet_d2.formats.reading import read_set

LINES = [
    f"{LINE},Stop",
    '10, 10, 90, 40, "Stop"',
    "10,20,50,5,90,20,90,50,50,35,10,50,Arc",
    "0 0 10 10 80 30 0.1",
    "0 0.3 0.25 0.4 0.1 0.91",
    "x: [[10 90 90 10]], y: [[10 10 40 40]], ornt: [u'h'], transcriptions: [u'a']",
    f"a.jpg\t{json.dumps([{'points': QUAD, 'transcription': 'a'}])}",
]
DOCUMENTS = [
    coco({"bbox": [1, 2, 30, 9], "category_id": 1, "attributes": {"rotation": 5}}),
    coco({"segmentation": [np.ravel(QUAD).tolist()], "score": 0.5, "text": "a"}),
    {"shapes": [{"label": "a", "points": QUAD, "shape_type": "rectangle"}], "imagePath": "a.jpg"},
    {"image": "a.jpg", "width": 100, "height": 60, "detections": [{"quad": QUAD, "score": 1}]},
]
ODD_TEXT = ["", ",", " ", "\t", "\n", "-", ".", "1e999", "9" * 30, "[", '"', "\0", "٣"]
ODD_VALUES = [None, True, -1, 1e308, float("nan"), "", "\ud800", "x" * 300, [], [[]], [1], {}]
in_one_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def assert_sound_or_refused(folder, files):
    try:
        labelled = read_set(make(folder, {"a.jpg": None} | files))
    except InputError as error:
        assert str(folder) in str(error)
    else:
        polygons = [region.polygon for image in labelled.images for region in image.regions]
        assert all(len(each) > 2 and np.isfinite(each).all() for each in polygons)


def with_one_value_changed(value, data):
    if not isinstance(value, list | dict) or not value or not data.draw(st.integers(0, 7)):
        return data.draw(st.sampled_from(ODD_VALUES))
    key = data.draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    changed = value.copy()
    changed[key] = with_one_value_changed(value[key], data)
    return changed


@in_one_folder
@given(st.sampled_from(LINES), st.integers(0, 70), st.integers(0, 9), st.sampled_from(ODD_TEXT))
def test_a_damaged_line(tmp_path, line, start, length, odd):
    assert_sound_or_refused(tmp_path, {"a.txt": line[:start] + odd + line[start + length :]})


@in_one_folder
@given(st.sampled_from(DOCUMENTS), st.data())
def test_a_damaged_document(tmp_path, document, data):
    assert_sound_or_refused(
        tmp_path, {"a.json": json.dumps(with_one_value_changed(document, data))}
    )


def test_a_damaged_member_of_a_zip(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.txt", f"{LINE},Stop")
    (tmp_path / "a.zip").write_bytes((tmp_path / "a.zip").read_bytes().replace(b"Stop", b"Stip"))
    with pytest.raises(InputError, match=r"a\.txt: damaged"):
        read_set(tmp_path / "a.zip")


@pytest.mark.parametrize("spoil", [os.mkfifo, lambda path: path.symlink_to("gone")])
def test_a_label_that_is_no_file_is_named(tmp_path, spoil):
    spoil(make(tmp_path, {"a.jpg": None}) / "a.txt")
    with pytest.raises(InputError, match=r"a\.txt: (not a plain|No such) file"):
        read_set(tmp_path)
