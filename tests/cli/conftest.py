import functools

import pytest
from helpers import two_words

from fen_lasnet_d2 import TextDetector

_shared_detector = functools.cache(TextDetector)


@pytest.fixture
def detect(command, monkeypatch, tmp_path):
    """Runs `fen-lasnet detect` in an empty folder, loading each detector only once."""
    monkeypatch.setattr("fen_lasnet_d2.cli.detect.TextDetector", _shared_detector)
    monkeypatch.chdir(tmp_path)
    return functools.partial(command, "detect")


@pytest.fixture
def save(tmp_path):
    """Saves a small picture for each text, as the pages of one file."""

    def run(name, *texts):
        pages = [two_words(text) for text in texts] or [two_words()]
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        pages[0].save(path, **({"save_all": True, "append_images": pages[1:]} if pages[1:] else {}))
        return path

    return run
