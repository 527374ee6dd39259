"""`TextDetector`: from an image to its text, in one call."""

import os
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar, overload

import cv2
import numpy as np
from PIL import Image

from ..decoders import Candidates
from ..detections import Detections
from ..errors import InputError, needing_detectron2
from ..images import ImageSource, Picture, Pixels, is_image_source, name_of, pages, read_image
from ..zoo.folder import FLOAT_GRAPH, INT8_GRAPH, SETTINGS, locate, network_folder
from ..zoo.integrity import verify
from ..zoo.settings import ModelSettings, SearchSettings
from .reader import TextReader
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
        read: bool = False,
        right_to_left: bool = False,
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
            short_sides: detect at each of these sizes, and merge what is found.
            read: also recognise each detection's text. It needs the `read` extra.
            right_to_left: the reading order of Arabic and Hebrew.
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
        self.read, self.right_to_left = read, right_to_left
        self._load()

    @overload
    def __call__(self, images: ImageSource, *, threshold: float | None = None) -> Detections: ...
    @overload
    def __call__(
        self, images: list[Any] | tuple[Any, ...], *, threshold: float | None = None
    ) -> list[Detections]: ...
    def __call__(
        self, images: Any, *, threshold: float | None = None
    ) -> Detections | list[Detections]:
        """One image or `Page` gives `Detections`, and a list gives a list.

        A file with several pages gives its first, with a warning: `each` gives them all.

        Args:
            threshold: in place of the detector's own, for this call.

        Raises:
            InputError: for an image that cannot be read, naming the file and the cause.
        """
        detect = partial(self._detect, self._search_at(threshold))
        if isinstance(images, list | tuple):
            return list(self.in_parallel(detect, images))
        if isinstance(images, Iterable) and not is_image_source(images):
            kind = type(images).__name__
            raise InputError(f"expected an image or a list; `detector.each` takes this {kind}")
        return detect(images)

    def each(
        self, images: ImageSource | Iterable[ImageSource], *, threshold: float | None = None
    ) -> Iterator[Detections]:
        """Lazily and in order, the text on every page of one file, or of any iterable of images.

        Raises:
            InputError: on reaching an image that cannot be read.
        """
        return self.in_parallel(
            partial(self._detect, self._search_at(threshold)), _every_page(images)
        )

    def in_parallel(self, work: Callable[[T], U], items: Iterable[T]) -> Generator[U, None, None]:
        """`map(work, items)`, lazily and in order, on enough threads to keep the network busy."""
        pool, running = ThreadPoolExecutor(self._workers), deque[Future[U]]()
        try:
            for future in _submitted(pool, work, items):
                running.append(future)
                while running and (len(running) > 4 * self._workers or running[0].done()):
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)

    def __getstate__(self) -> dict[str, Any]:
        return {
            key: value for key, value in vars(self).items() if key not in ("_network", "_reader")
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._load()

    def _search_at(self, threshold: float | None) -> SearchSettings:
        return self.search if threshold is None else replace(self.search, threshold=threshold)

    def _detect(self, search: SearchSettings, source: ImageSource) -> Detections:
        picture = Picture(source)
        if picture.has_unread_pages:
            cause = "has several pages, and this call reads the first; `detector.each` reads all"
            warnings.warn(f"{name_of(source) or 'the file'} {cause}", stacklevel=3)
        found = find_text(picture, self._network, self.decoder, search)
        found = replace(found.in_reading_order(self.right_to_left), source=picture.source)
        return (
            replace(found, texts=np.array(self._reader(found), object)) if self._reader else found
        )

    def _load(self) -> None:
        self._reader = TextReader(self.threads) if self.read else None
        self._network = self._load_network()

    def _load_network(self) -> Callable[[Pixels], Candidates]:
        # Once it has seen a block this large freed, glibc reuses memory from one image to the
        # next. Otherwise it hands each image's buffers back, and faults their pages in again.
        np.empty(30 * 2**20, np.uint8)
        files, graph = network_folder(self.folder), self._graph()
        verify(files, self._checksums, graph)
        if self.device == "cpu":
            network = Network(files / graph, self.threads, self._streams)
            return lambda pixels: network(pixels, partial(self._select, pixels.shape))
        with needing_detectron2(f"device {self.device!r}"):
            from ..training.torch_backend import load_network
        return load_network(self.folder, self.device, self.precision == "float32")

    def _graph(self) -> str:
        if self.device != "cpu" or self.precision == "float32":
            return FLOAT_GRAPH
        has_int8 = (network_folder(self.folder) / INT8_GRAPH).is_file()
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


def _every_page(images: Any) -> Iterator[ImageSource]:
    is_several = isinstance(images, Iterable) and not is_image_source(images)
    for image in images if is_several else [images]:
        for page in pages(image):
            # A video's reader may fill the same buffer with the next frame.
            yield read_image(page).copy() if isinstance(page, np.ndarray | Image.Image) else page


def _submitted(
    pool: ThreadPoolExecutor, work: Callable[[T], U], items: Iterable[T]
) -> Iterator[Future[U]]:
    """An error from `items` takes its turn, after the results of those before it."""
    try:
        for item in items:
            yield pool.submit(work, item)
    except Exception as error:
        failure = Future[U]()
        failure.set_exception(error)
        yield failure
