"""Sharing a `detect` job among the processes of `torchrun`. Only then is this imported."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Any

import cv2
import torch.distributed as dist

from ..errors import InputError
from .processes import Processes, T, U


class TorchrunProcesses(Processes):
    """Rank 0 is the main one: it lists the inputs, and it alone gets results to write."""

    def __init__(self) -> None:
        self._rank, self._size = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
        self.is_main = self._rank == 0
        # Only names and boxes travel, so gloo serves GPUs too. It greets on standard output.
        with _standard_output_discarded():
            dist.init_process_group("gloo")

    def device(self, asked: str) -> str:
        return f"cuda:{os.environ['LOCAL_RANK']}" if asked == "cuda" else asked

    def threads(self, asked: int) -> int:
        """By default, an equal part of this machine's cores."""
        return asked or max(cv2.getNumberOfCPUs() // int(os.environ["LOCAL_WORLD_SIZE"]), 1)

    @contextmanager
    def preparing(self) -> Iterator[None]:
        """An `InputError` inside, on any rank, is raised on all, so that none starts alone."""
        own, errors = None, [None] * self._size
        try:
            yield
        except InputError as error:
            own = error
        _exchange(dist.all_gather_object, errors, own)
        for each in errors:
            if each is not None:
                raise each

    def share(
        self, work: Callable[[Iterable[T]], Generator[U, None, None]], items: Iterable[T]
    ) -> Generator[U, None, None]:
        """The main process's `items` are dealt out in turn, and it gets all the results, in order.

        They come one by one, so a killed job has written what it finished.
        """
        parcel: list[Any] = [list(items) if self.is_main else None]
        _exchange(dist.broadcast_object_list, parcel, 0)
        (every,) = parcel
        with closing(work(every[self._rank :: self._size])) as own:
            if self.is_main:
                for number in range(len(every)):
                    owner = number % self._size
                    yield _receive(owner) if owner else next(own)
            else:
                for result in own:
                    _exchange(dist.send_object_list, [result], 0)
        _exchange(dist.barrier)  # A rank that left now could cut off its last result.

    def close(self) -> None:
        dist.destroy_process_group()


def _receive(rank: int) -> Any:
    parcel = [None]
    _exchange(dist.recv_object_list, parcel, rank)
    return parcel[0]


def _exchange(call: Callable[..., object], *arguments: Any) -> None:
    try:
        call(*arguments)
    except RuntimeError as error:
        raise ConnectionError("lost contact with another process of this job") from error


@contextmanager
def _standard_output_discarded() -> Iterator[None]:
    kept = os.dup(1)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), 1)
        yield
    finally:
        os.dup2(kept, 1)
        os.close(kept)
