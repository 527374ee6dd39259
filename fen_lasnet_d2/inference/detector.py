"""`TextDetector`: from an image to its text, in one call."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar, overload

import cv2
import numpy as np

from ..decoders import Candidates
from ..detections import Detections
from ..errors import InputError, needing_detectron2
from ..images import ImageSource, Picture, Pixels
from ..zoo.folder import FLOAT_GRAPH, INT8_GRAPH, SETTINGS, locate
from ..zoo.integrity import verify
from ..zoo.settings import ModelSettings
from .runtime import Network, has_fast_int8
from .search import find_text

T = TypeVar("T")
U = TypeVar("U")

PRECISIONS = ("auto", "int8", "float32")
_MOST_WORKERS = 8


class TextDetector:
    """Finds text. One detector may be called from several threads, and can be pickled."""

    def __init__(
        self,
        model: str | os.PathLike[str] = "words",
        device: str = "cpu",
        *,
        level: str | None = None,
        threshold: float | None = None,
        long_side: int | None = None,
        short_sides: Sequence[int] = (),
        threads: int = 0,
        streams: int = 1,
        precision: str = "auto",
    ) -> None:
        """
        Args:
            model: a shipped model's name, or a model folder.
            device: "cpu", which needs no PyTorch; "cuda" or "cuda:N"; "torch" for PyTorch's CPU.
            level: "words" or "lines", for a model folder that has both.
            threshold: the lowest score to report. The default is the model's own.
            long_side: resize every image to this, rather than choose sizes to suit it.
            short_sides: look at each of these sizes, and merge what is found.
            threads: how many cores the network uses on "cpu"; 0 for all.
            streams: how many images share those cores at once. More than 1 does more images a
                second, and each one more slowly; 0 is one for each core.
            precision: "float32", or "int8" on "cpu". "auto" is int8 where the model has it
                and the processor gains by it, and bfloat16 on a GPU.
        """
        if precision not in PRECISIONS or min(threads, streams) < 0:
            raise InputError(
                f"precision is one of {PRECISIONS}, and threads and streams are 0 or more"
            )
        self.folder = locate(model)
        self.device, self.threads, self.precision = str(device), threads, precision
        self._workers = min(threads or cv2.getNumberOfCPUs(), _MOST_WORKERS)
        self._streams = streams or self._workers
        settings = ModelSettings.read(self.folder)
        self._checksums = settings.checksums
        self.decoder = settings.decoder.at_level(level) if level else settings.decoder
        given: dict[str, Any] = {} if threshold is None else {"threshold": threshold}
        if long_side is not None or short_sides:
            given |= {"long_side": long_side or 0, "short_sides": short_sides}
        self.search = replace(settings.search, **given)
        self._network = self._load()

    @overload
    def __call__(self, images: ImageSource) -> Detections: ...
    @overload
    def __call__(self, images: list[Any] | tuple[Any, ...]) -> list[Detections]: ...
    def __call__(self, images: Any) -> Detections | list[Detections]:
        """A path, bytes, a PIL image or an RGB array gives `Detections`; a list gives a list.

        Raises:
            InputError: for an image that cannot be read, naming the file and the cause.
        """
        if isinstance(images, list | tuple):
            return list(self.in_parallel(self._detect, images))
        return self._detect(images)

    def in_parallel(self, work: Callable[[T], U], items: Iterable[T]) -> Generator[U, None, None]:
        """`map(work, items)`, lazily and in order, on enough threads to keep the network busy."""
        pool, running = ThreadPoolExecutor(self._workers), deque[Future[U]]()
        try:
            for item in items:
                running.append(pool.submit(work, item))
                while running and (len(running) > 4 * self._workers or running[0].done()):
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "_network"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._network = self._load()

    def _detect(self, source: ImageSource) -> Detections:
        found = find_text(Picture(source), self._network, self.decoder, self.search)
        return replace(found.in_reading_order(), source=source)

    def _load(self) -> Callable[[Pixels], Candidates]:
        # Once it has seen a block this large freed, glibc reuses memory from one image to the
        # next. Otherwise it hands each image's buffers back, and faults their pages in again.
        np.empty(30 * 2**20, np.uint8)
        graph = self._graph()
        verify(self.folder, self._checksums, graph)
        if self.device == "cpu":
            network = Network(self.folder / graph, self.threads, self._streams)
            return lambda pixels: network(pixels, partial(self._select, pixels.shape))
        with needing_detectron2(f"device {self.device!r}"):
            from ..training.torch_backend import load_network
        return load_network(self.folder, self.device, self.precision == "float32")

    def _graph(self) -> str:
        if self.device != "cpu" or self.precision == "float32":
            return FLOAT_GRAPH
        has_int8 = (self.folder / INT8_GRAPH).is_file()
        if self.precision == "auto":
            return INT8_GRAPH if has_int8 and has_fast_int8() else FLOAT_GRAPH
        if not has_int8:
            raise InputError("has no int8 graph; export it with --calibrate", self.folder)
        return INT8_GRAPH

    def _select(self, tile: Sequence[int], output: Any) -> Candidates:
        if not self.decoder.fits(output, tile):
            cause = f"describes another model than the graph, whose output is {output.shape}"
            raise InputError(cause, self.folder / SETTINGS)
        return self.decoder.select(output)
