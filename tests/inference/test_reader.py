import pickle
from unittest.mock import Mock

import pytest
from helpers import two_words
from PIL import Image

from fen_lasnet_d2 import InputError, TextDetector


@pytest.fixture(scope="module")
def reading():
    return pickle.loads(pickle.dumps(TextDetector(read=True)))


def test_each_detection_has_its_text_through_slices_and_records(reading, detector):
    found, blank = reading([two_words(), Image.new("RGB", (64, 64))])
    assert (list(found.texts), list(blank.texts)) == (["Market", "street"], [])
    (entry,) = found[found.texts == "street"].to_dict()["detections"]
    assert entry["text"] == "street"
    assert "text" not in detector(two_words()).to_dict()["detections"][0]


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_turned_text_is_read(reading, degrees):
    assert sorted(reading(two_words().rotate(degrees, expand=True)).texts) == ["Market", "street"]


def test_without_the_extra_one_line_says_what_to_install(monkeypatch):
    monkeypatch.setattr("fen_lasnet_d2.inference.reader.find_spec", Mock(return_value=None))
    with pytest.raises(InputError, match=r"^[^\n]*pip install '\.\[read\]'[^\n]*$"):
        TextDetector(read=True)
