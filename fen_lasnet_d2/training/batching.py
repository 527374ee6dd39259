"""Running the images of several threads through a network together."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Generic, TypeVar

import numpy as np

from ..images import Pixels

T = TypeVar("T")

_MOST_PIXELS = 16 * 2**20


class Batcher(Generic[T]):
    """Images of one size that arrive while the network is busy form its next batch."""

    def __init__(self, network: Callable[[Pixels], Sequence[T]]) -> None:
        """`network` takes (images, height, width, 3), and gives a result for each."""
        self._network = network
        self._waiting = deque[tuple[Pixels, Future[T]]]()
        # cuDNN plans each size anew in each thread, so one thread runs every batch.
        self._runner = ThreadPoolExecutor(1)

    def __call__(self, pixels: Pixels) -> T:
        result = Future[T]()
        self._waiting.append((pixels, result))
        self._runner.submit(self._run_next)
        return result.result()

    def _run_next(self) -> None:
        if not (waiting := [self._waiting.popleft() for _ in range(len(self._waiting))]):
            return
        shape = waiting[0][0].shape
        alike = [number for number, (pixels, _) in enumerate(waiting) if pixels.shape == shape]
        # Powers of two leave few sizes to plan.
        most = max(min(len(alike), _MOST_PIXELS // (shape[0] * shape[1])), 1)
        taken = alike[: 1 << (most.bit_length() - 1)]
        self._waiting.extendleft(e for n, e in reversed(list(enumerate(waiting))) if n not in taken)
        try:
            found = self._network(np.stack([waiting[number][0] for number in taken]))
        except Exception as error:
            for number in taken:
                waiting[number][1].set_exception(error)
        else:
            for number, each in zip(taken, found, strict=True):
                waiting[number][1].set_result(each)
