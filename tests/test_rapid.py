import sys
from importlib.util import find_spec

import numpy as np
import pytest
from made_pdfs import make_pdf, text

from fen_lasnet_d2 import rapid
from fen_lasnet_d2.errors import InputError
from fen_lasnet_d2.pdf import render_page


def printed(string, width):
    return render_page(make_pdf(text(4, 6, string), size=(width, 20)), 1, (2 * width, 40))


@pytest.mark.skipif(not find_spec("rapidocr"), reason="RapidOCR is not installed")
def test_the_models_find_turn_and_read_text_without_importing_the_package():
    long, short = printed("Total amount -12.50", 120), printed("Hello", 40)
    page = np.pad(long, ((40, 20), (0, 30), (0, 0)), constant_values=255)
    probability = rapid.Detector(threads=1)(page)
    assert probability.shape == page.shape[:2]
    assert probability[60, 100] > 0.5 > probability[:40].max()
    upright, turned = rapid.DirectionClassifier(threads=1)([long, long[::-1, ::-1].copy()])
    assert upright < 0.5 < turned
    readings = rapid.Recogniser(threads=1)([long, short])
    assert [reading.text for reading in readings] == ["Total amount -12.50", "Hello"]
    assert "rapidocr" not in sys.modules


def test_a_missing_package_is_explained(monkeypatch):
    monkeypatch.setattr(rapid, "find_spec", lambda name: None)
    with pytest.raises(InputError, match="pip install"):
        rapid.Recogniser()
