"""The processes that do a `detect` job: this one alone, or all that `torchrun` started."""

import os
from collections.abc import Callable, Generator, Iterable
from contextlib import AbstractContextManager, nullcontext
from typing import TypeVar

T = TypeVar("T")
U = TypeVar("U")


class Processes:
    """Just this one. `TorchrunProcesses` says what each method means for several."""

    is_main = True

    def device(self, asked: str) -> str:
        return asked

    def threads(self, asked: int) -> int:
        return asked

    def preparing(self) -> AbstractContextManager[None]:
        return nullcontext()

    def share(
        self, work: Callable[[Iterable[T]], Generator[U, None, None]], items: Iterable[T]
    ) -> Generator[U, None, None]:
        return work(items)

    def close(self) -> None:
        """One process holds no connections."""


def is_under_torchrun() -> bool:
    # Cluster schedulers set WORLD_SIZE too, even for a command that runs alone.
    return "TORCHELASTIC_RUN_ID" in os.environ and int(os.environ.get("WORLD_SIZE", 1)) > 1
