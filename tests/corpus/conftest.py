import cv2
import numpy as np
import pytest

from fen_lasnet_d2.corpus import building, teacher


def find_dark_rows(pixels, scale=1):
    """As the teacher does, marks the middle of each row of print, and bridges wide gaps."""
    ink = (pixels.max(axis=2) < 110).astype(np.uint8)
    rows = cv2.morphologyEx(ink, cv2.MORPH_CLOSE, np.ones((1, 55), np.uint8))
    return cv2.erode(rows, np.ones((5, 5), np.uint8)).astype(np.float32) * 0.95


@pytest.fixture(autouse=True)
def fake_teacher(monkeypatch):
    # A worker process would load the real one.
    monkeypatch.setattr(building.cv2, "getNumberOfCPUs", lambda: 1)
    monkeypatch.setattr(teacher, "detector", lambda: find_dark_rows)
    monkeypatch.setattr(teacher, "direction_classifier", lambda: lambda crops: np.zeros(len(crops)))
