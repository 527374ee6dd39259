"""Starting one process for each GPU, or several on the CPU, which Detectron2's `launch` refuses."""

import os
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import cv2
import torch
import torch.distributed as dist
from detectron2.utils import comm
from torch.multiprocessing.spawn import ProcessException, ProcessExitedException, spawn

from ..errors import InputError

_TERMINATED = 128 + signal.SIGTERM


def launch(
    main: Callable[..., object],
    processes: int,
    machines: int = 1,
    machine_rank: int = 0,
    url: str = "auto",
    args: tuple[Any, ...] = (),
    cuda: bool = False,
) -> None:
    """Call `main(*args)` in `processes` processes on each of `machines`, which meet at `url`."""
    if cuda and processes > torch.cuda.device_count():
        raise InputError(f"{processes} GPUs were asked for; there are {torch.cuda.device_count()}")
    if processes * machines == 1:
        main(*args)
        return
    with tempfile.TemporaryDirectory() as scratch:
        if machines == 1:
            url = Path(scratch, "rendezvous").as_uri()
            if sys.platform == "linux":
                os.environ.setdefault("GLOO_SOCKET_IFNAME", "lo")
        settings = main, processes, machines, machine_rank, url, args, cuda
        if processes == 1:
            _work(0, *settings)
        else:
            _spawn(settings, processes)


def _spawn(settings: tuple[Any, ...], processes: int) -> None:
    """Ends as one process would: with a worker's `InputError`, or after a save on SIGTERM."""
    errors = get_context("spawn").SimpleQueue()
    workers: Any = spawn(partial(_work_and_report, errors), settings, processes, join=False)
    try:
        with _forwarding_termination(workers.pids()):
            while not workers.join():
                pass
    except ProcessException as error:
        if not errors.empty():
            raise errors.get() from None
        status = error.exit_code if isinstance(error, ProcessExitedException) else None
        if status in (_TERMINATED, -signal.SIGTERM):
            sys.exit(_TERMINATED)
        raise


def _work_and_report(errors: Any, *arguments: Any) -> None:
    try:
        _work(*arguments)
    except InputError as error:
        errors.put(error)
        raise


@contextmanager
def _forwarding_termination(pids: list[int]) -> Iterator[None]:
    """A scheduler signals the command that it started, but the workers hold the weights."""

    def forward(*_: object) -> None:
        for pid in pids:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGTERM)

    if threading.current_thread() is not threading.main_thread():
        yield
        return
    earlier = signal.signal(signal.SIGTERM, forward)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, earlier)


def _work(
    local_rank: int,
    main: Callable[..., object],
    processes: int,
    machines: int,
    machine_rank: int,
    url: str,
    args: tuple[Any, ...],
    cuda: bool,
) -> None:
    if cuda:
        torch.cuda.set_device(local_rank)
    torch.set_num_threads(max(torch.get_num_threads() // processes, 1))
    cv2.setNumThreads(1)
    rank = machine_rank * processes + local_rank
    dist.init_process_group(
        "nccl" if cuda else "gloo", url, world_size=machines * processes, rank=rank
    )
    # The 2021 release has no public way to set this.
    comm._LOCAL_PROCESS_GROUP = dist.new_subgroups(processes)[0]
    try:
        main(*args)
        comm.synchronize()
    finally:
        dist.destroy_process_group()
