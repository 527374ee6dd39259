from dataclasses import replace

import numpy as np
import pytest
from helpers import two_words, write_lines
from PIL import Image

from fen_lasnet_d2 import Detections, InputError


def test_a_mask_has_a_margin_and_no_holes_where_boxes_overlap():
    boxes = np.array([[50, 30, 40, 20, 0], [60, 30, 20, 40, 90]], float)
    mask = Detections.unordered(boxes, np.ones(2), (120, 60)).mask(margin=0.25)
    rows, columns = np.nonzero(mask)
    assert mask.shape == (60, 120) and (mask[20:40, 26:84] == 255).all()
    ends = columns.min(), rows.min(), columns.max() + 1, rows.max() + 1
    np.testing.assert_allclose(ends, (25, 15, 85, 45), atol=2)


def test_a_mask_follows_a_bend():
    curves = np.full(1, None)
    curves[0] = np.array([[10, 50], [50, 10], [90, 50], [83, 57], [50, 24], [17, 57]], float)
    found = Detections.unordered(np.array([[50, 33.5, 80, 47, 0]]), np.ones(1), (100, 70), curves)
    assert found.mask()[[17, 50], 50].tolist() == [255, 0]


def test_text_below_the_threshold_is_still_covered(detector):
    found = detector(two_words(), threshold=1)
    redacted = np.asarray(found.redact())
    assert len(found) == 0 and np.unique(redacted).tolist() == [0, 255]
    assert np.array_equal(redacted[..., 0] == 0, found.mask() == 255)
    assert not found.mask(threshold=1).any()
    assert found.in_reading_order().scaled_to((144, 48)).mask().any()


def test_a_page_is_covered_where_its_text_is_and_nowhere_else(detector):
    page = Image.new("RGB", (2480, 3508), (238, 238, 238))
    write_lines(page, (200, 200, 2200, 700), 40)
    mask = detector(page).mask()
    assert mask[np.asarray(page)[..., 0] < 200].all() and not mask[800:].any()


def test_a_slice_covers_only_itself(detector):
    redacted = np.asarray(detector(two_words())[0].redact())
    assert np.unique(redacted[:, :144]).tolist() == [0, 255]
    assert np.array_equal(redacted[:, 144:], np.asarray(two_words())[:, 144:])


def test_another_image_is_not_redacted_in_the_wrong_places(detector):
    with pytest.raises(InputError, match="not the size"):
        replace(detector(two_words()), source=two_words().resize((100, 50))).redact()
