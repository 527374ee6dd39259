import io
from itertools import count, islice

import numpy as np
import pytest
from helpers import two_words
from PIL import Image

from fen_lasnet_d2 import InputError, Page, TextDetector

BLANK = Image.new("RGB", two_words().size, "white")


@pytest.fixture
def scan(tmp_path):
    BLANK.save(tmp_path / "a.tif", save_all=True, append_images=[two_words()])
    return tmp_path / "a.tif"


def test_each_gives_every_page_of_every_file(detector, scan):
    assert [(found.page, len(found)) for found in detector.each(scan)] == [(1, 0), (2, 2)]
    with scan.open("rb") as file:
        results = list(detector.each(iter([file, two_words(), scan])))
    assert [found.page for found in results] == [1, 2, None, 1, 2]
    assert all(map(np.array_equal, results[1].crops(), results[2].crops()))
    record = results[-1].to_dict()
    assert (record["image"], record["page"]) == (str(scan), 2)


@pytest.mark.filterwarnings("error")
def test_a_call_says_when_it_leaves_pages_unread(detector, scan):
    assert [len(detector(Page(scan, number))) for number in (1, 2)] == [0, 2]
    for images in (scan, [scan]):
        with pytest.warns(UserWarning, match=r"a\.tif has several pages.*detector\.each"):
            detector(images)


def test_an_endless_video_that_reuses_its_buffer(detector):
    def frames():
        buffer = np.array(BLANK)
        for number in count():
            buffer[:] = two_words() if number % 2 else BLANK
            yield buffer

    assert [len(found) for found in islice(detector.each(frames()), 4)] == [0, 2, 0, 2]
    assert len(list(detector.each(np.stack([BLANK] * 2)))) == 2
    with pytest.raises(InputError, match=r"detector\.each"):
        detector(frames())


def test_results_before_a_bad_file_still_arrive(detector):
    results = detector.each([two_words(), io.BytesIO(b"hello")])
    assert len(next(results)) == 2
    with pytest.raises(InputError, match="not an image"):
        next(results)


def test_a_threshold_for_one_call(detector):
    image = two_words()
    assert [len(detector(image, threshold=1)), len(detector(image))] == [0, 2]
    assert len(next(detector.each(image, threshold=1))) == 0
    with pytest.raises(InputError, match="threshold"):
        detector(image, threshold=2)


def test_right_to_left_starts_at_the_right(detector):
    wanted = detector(two_words()).quads[::-1]
    np.testing.assert_allclose(TextDetector(right_to_left=True)(two_words()).quads, wanted)
