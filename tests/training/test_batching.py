import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from fen_lasnet_d2.training.batching import Batcher


def test_images_of_one_size_that_wait_together_run_together():
    shapes, started, release = [], threading.Event(), threading.Event()

    def network(batch):
        shapes.append(batch.shape[:2])
        started.set()
        release.wait()
        return batch.max(axis=(1, 2, 3)).tolist()

    batcher = Batcher(network)
    images = [np.full((8 + n % 2, 8, 3), n, np.uint8) for n in range(10)]
    with ThreadPoolExecutor(len(images)) as pool:
        results = [pool.submit(batcher, images[0])]
        started.wait()
        results += [pool.submit(batcher, image) for image in images[1:]]
        while len(batcher._waiting) < 9:
            time.sleep(0.001)
        release.set()
    assert [each.result() for each in results] == list(range(10))
    assert sorted(shapes) == [(1, 8), (1, 9), (4, 8), (4, 9)]


def test_an_error_reaches_its_caller_and_no_later_one():
    batcher = Batcher(lambda batch: [1 / int(batch.max())])
    with pytest.raises(ZeroDivisionError):
        batcher(np.zeros((2, 2, 3), np.uint8))
    assert batcher(np.ones((2, 2, 3), np.uint8)) == 1
