"""Saving on SIGTERM, which schedulers such as Slurm send to every process of a job."""

import os
import signal
import sys
import threading
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
import torch.distributed as dist
from detectron2.engine import HookBase
from detectron2.utils import comm
from torch.utils.data import DataLoader


class OnSignal(HookBase):
    """Notes a signal during training, so that a subclass can act once the step is whole."""

    signals: tuple[int, ...] = (signal.SIGTERM,)
    received = 0

    def before_train(self) -> None:
        is_main = threading.current_thread() is threading.main_thread()
        self._handlers = {n: signal.signal(n, self._note) for n in self.signals if is_main}

    def after_train(self) -> None:
        for number, handler in self._handlers.items():
            signal.signal(number, handler)

    def _note(self, number: int, _: Any) -> None:
        self.received = number


class SaveOnTermination(OnSignal):
    """Finishes the step, saves, and exits. It must come after the scheduler's hook."""

    def after_step(self) -> None:
        asked = torch.tensor(self.received)
        if comm.get_world_size() > 1:
            dist.all_reduce(asked, group=comm._get_global_gloo_group())
        if asked:
            step = self.trainer.iter
            self.trainer.checkpointer.save(f"model_{step:07d}", iteration=step)
            comm.synchronize()
            sys.exit(128 + signal.SIGTERM)


def shield_workers(loader: Any) -> Any:
    """Keep a loader's workers alive until the trainer has saved: their death would end it first."""
    inner = loader if isinstance(loader, DataLoader) else getattr(loader, "dataset", None)
    if isinstance(inner, DataLoader) and sys.platform == "linux":
        inner.worker_init_fn = partial(_obey_only_the_parent, inner.worker_init_fn)
    return loader


def _obey_only_the_parent(then: Callable[[int], None] | None, worker: int) -> None:
    def watch() -> None:
        while signal.sigwaitinfo({signal.SIGTERM}).si_pid != os.getppid():
            pass
        os._exit(0)

    # Ignoring it outright would hang the parent, which ends its workers with this signal.
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM, signal.SIGINT})
    threading.Thread(target=watch, daemon=True).start()
    if then:
        then(worker)
