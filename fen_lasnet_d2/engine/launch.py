"""Starting one process for each GPU, or several on the CPU, which Detectron2's `launch` refuses."""

import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import torch
import torch.distributed as dist
from detectron2.utils import comm
from torch.multiprocessing.spawn import spawn

from ..errors import InputError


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
        spawn(_work, settings, processes)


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
