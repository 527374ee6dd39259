"""Trainer hooks: saving on SIGTERM, and a schedule that fits the clock."""

import signal
import sys
import threading
import time
from typing import Any

import torch
import torch.distributed as dist
from detectron2.engine import HookBase
from detectron2.utils import comm
from tqdm import tqdm


class SaveOnTermination(HookBase):
    """On SIGTERM, finishes the step, saves, and exits. It must come after the scheduler's hook."""

    def before_train(self) -> None:
        self._asked, self._handler = False, None
        if threading.current_thread() is threading.main_thread():
            self._handler = signal.signal(signal.SIGTERM, self._ask)

    def after_step(self) -> None:
        asked = torch.tensor(int(self._asked))
        if comm.get_world_size() > 1:
            dist.all_reduce(asked, group=comm._get_global_gloo_group())
        if asked:
            step = self.trainer.iter
            self.trainer.checkpointer.save(f"model_{step:07d}", iteration=step)
            comm.synchronize()
            sys.exit(128 + signal.SIGTERM)

    def after_train(self) -> None:
        if self._handler is not None:
            signal.signal(signal.SIGTERM, self._handler)

    def _ask(self, *_: Any) -> None:
        self._asked = True


class TimeIsUp(BaseException):
    """Leaves the training loop. It is no `Exception`, which Detectron2 would log as a crash."""


class TimedSchedule(HookBase):
    """The learning rate falls in a straight line to zero at `deadline`, on `time.monotonic`."""

    def __init__(self, deadline: float, base_lr: float, warmup_steps: int) -> None:
        self.deadline, self.base_lr, self.warmup_steps = deadline, base_lr, warmup_steps

    def before_train(self) -> None:
        self._seconds = self.deadline - time.monotonic()
        self._bar = tqdm(
            total=round(self._seconds),
            bar_format="training {percentage:3.0f}% |{bar}| {desc}",
            mininterval=0.5 if sys.stderr.isatty() else 15,
            maxinterval=60,
        )

    def before_step(self) -> None:
        left = max(self.deadline - time.monotonic(), 0)
        warmth = min((self.trainer.iter + 1) / self.warmup_steps, 1)
        for group in self.trainer.optimizer.param_groups:
            group["lr"] = self.base_lr * warmth * left / self._seconds

    def after_step(self) -> None:
        left = max(self.deadline - time.monotonic(), 0)
        loss = self.trainer.storage.history("total_loss").median(20)
        status = f"step {self.trainer.iter + 1}, loss {loss:.2f}, {tqdm.format_interval(left)} left"
        self._bar.set_description_str(status, refresh=False)
        self._bar.update(round(self._seconds - left) - self._bar.n)
        if not left:
            raise TimeIsUp

    def after_train(self) -> None:
        self._bar.close()
