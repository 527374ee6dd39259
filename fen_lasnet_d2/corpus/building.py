"""Running a set's jobs on all cores, and writing the set whole or not at all."""

from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import islice
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from ..errors import InputError
from ..files import path_from, replacing
from ..formats.annotations import LabelledImage, Region
from ..formats.jsonl import parse_line, to_line
from .samples import Sample, to_jpeg

# A job can be pickled. It gives None where its material turns out to be unsuitable.
Job = Callable[[], Sample | None]

LEVELS = ("words", "lines")
_JOBS_WORTH_A_PROCESS = 20


class Stored(NamedTuple):
    """A sample as it is written: its name, its JPEG unless it has one, a line for each level."""

    name: str
    jpeg: bytes | None
    records: list[str]


def build_set(
    folder: Path,
    jobs: Iterable[Job],
    count: int | None,
    warn: Callable[[InputError], None],
    watch: Callable[[Iterable[Stored], int], Iterable[Stored]] = lambda samples, total: samples,
) -> int:
    """Write the first `count` samples that the jobs give, or all, and return how many those are.

    Args:
        warn: told of each file that cannot be read, which is then passed over.
        watch: wraps the samples, to show progress.
    """

    def usable(outcomes: Iterable[Stored | InputError | None]) -> Iterator[Stored]:
        for outcome in outcomes:
            if isinstance(outcome, InputError):
                warn(outcome)
            elif outcome:
                yield outcome

    if count is None:
        jobs = list(jobs)
        count = len(jobs)
    written = 0
    workers = min(cv2.getNumberOfCPUs(), count // _JOBS_WORTH_A_PROCESS)
    with replacing(folder) as partial, ExitStack() as stack:
        partial.mkdir()
        paths = [partial / f"{level}.jsonl" for level in LEVELS]
        files = [stack.enter_context(path.open("w", encoding="utf-8")) for path in paths]
        outcomes = stack.enter_context(closing(_run_in_order(jobs, folder, workers)))
        for stored in watch(islice(usable(outcomes), count), count):
            if stored.jpeg:
                (partial / stored.name).write_bytes(stored.jpeg)
            for file, record in zip(files, stored.records, strict=True):
                print(record, file=file)
            written += 1
        if not written:
            raise InputError("none of the raw material for this set could be used", folder)
    return written


def read_level(folder: Path, level: str) -> list[LabelledImage]:
    """A built set's images, in their order."""
    path = folder / f"{level}.jsonl"
    images = [parse_line(line, str(path)) for line in path.read_text("utf-8").splitlines()]
    return [replace(image, path=folder / image.name) for image in images]


def _run_in_order(
    jobs: Iterable[Job], folder: Path, workers: int
) -> Generator[Stored | InputError | None, None, None]:
    if workers <= 1:
        yield from (_run(job, number, folder) for number, job in enumerate(jobs))
        return
    # Unlike `multiprocessing.Pool`, this raises when a worker dies, and does not wait for ever.
    with ProcessPoolExecutor(workers, get_context("spawn"), cv2.setNumThreads, (1,)) as pool:
        running: list[Future[Stored | InputError | None]] = []
        for number, job in enumerate(jobs):
            running.append(pool.submit(_run, job, number, folder))
            if len(running) > 4 * workers:
                yield running.pop(0).result()
        yield from (future.result() for future in running)


def _run(job: Job, number: int, folder: Path) -> Stored | InputError | None:
    try:
        sample = job()
    except InputError as error:
        return error
    if sample is None:
        return None
    name, jpeg = f"{number:06}.jpg", None
    if sample.original:
        name = path_from(folder.resolve(), sample.original)
    else:
        jpeg = to_jpeg(sample.pixels)
    images = (
        LabelledImage(name, [_plain(region) for region in regions], size=sample.size)
        for regions in (sample.words, sample.lines)
    )
    return Stored(name, jpeg, [to_line(image) for image in images])


def _plain(region: Region) -> Region:
    """Without its text and its finer decimals, which training would only spend time reading."""
    return replace(region, polygon=np.round(region.polygon.astype(np.float64), 1), text="")
