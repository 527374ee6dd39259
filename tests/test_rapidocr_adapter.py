import sys
from unittest.mock import Mock

import numpy as np
import pytest
from helpers import two_words

from fen_lasnet_d2 import rapidocr_with


@pytest.fixture(autouse=True)
def rapidocr_forgotten():
    """Other tests check that nothing imports it."""
    yield
    for name in [name for name in sys.modules if name.partition(".")[0] == "rapidocr"]:
        del sys.modules[name]


def test_rapidocr_reads_what_our_detector_finds_with_no_download(detector, monkeypatch):
    engine = rapidocr_with(detector)
    refuse = Mock(side_effect=AssertionError("a download"))
    monkeypatch.setattr("rapidocr.utils.download_file.DownloadFile.run", refuse)
    result = engine(two_words(), box_thresh=0.5)
    assert result.txts == ("Market", "street")
    centres = detector(two_words()).rotated_boxes[:, :2]
    np.testing.assert_allclose(result.boxes.mean(axis=1), centres, atol=1)
    assert engine(np.zeros((64, 64, 3), np.uint8)).txts is None
    assert rapidocr_with(detector, engine) is engine
