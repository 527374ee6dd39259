"""Training against the clock, in a way that survives being stopped."""

import signal
import sys
import time
from typing import Any

from tqdm import tqdm

from .termination import OnSignal

_SECONDS_BETWEEN_CHECKPOINTS = 15


class TimeIsUp(BaseException):
    """Leaves the training loop. It is no `Exception`, which Detectron2 would log as a crash."""


class TimedRun(OnSignal):
    """The rate falls in a straight line to zero, over `seconds` or `most_steps` if that is sooner.

    A checkpoint holds the progress, so a run that goes on from one has only the rest to do.
    Ctrl-C and SIGTERM end it early, and leave their number in `received`.
    """

    signals = (signal.SIGINT, signal.SIGTERM)

    def __init__(self, seconds: float, most_steps: int) -> None:
        self.seconds, self.most_steps, self.progress = seconds, most_steps, 0.0

    def before_train(self) -> None:
        super().before_train()
        self._saved = time.monotonic()
        self._started = self._saved - self.progress * self.seconds
        self._bar = tqdm(
            total=100,
            initial=round(100 * self.progress),
            bar_format="training {percentage:3.0f}% |{bar}| {desc}",
            mininterval=0.5 if sys.stderr.isatty() else 15,
            maxinterval=60,
        )

    def before_step(self) -> None:
        solver = self.trainer.cfg.SOLVER
        warmth = min((self.trainer.iter + 1) / solver.WARMUP_ITERS, 1)
        for group in self.trainer.optimizer.param_groups:
            group["lr"] = group["initial_lr"] * warmth * (1 - self.progress)

    def after_step(self) -> None:
        now, steps = time.monotonic(), self.trainer.iter + 1
        self.progress = min(max((now - self._started) / self.seconds, steps / self.most_steps), 1)
        loss = self.trainer.storage.history("total_loss").median(20)
        self._bar.set_description_str(f"step {steps}, loss {loss:.2f}", refresh=False)
        self._bar.update(round(100 * self.progress) - self._bar.n)
        is_over = self.received or self.progress == 1
        if is_over or now > self._saved + _SECONDS_BETWEEN_CHECKPOINTS:
            self.trainer.checkpointer.save("model_latest", iteration=steps - 1)
            self._saved = now
        if is_over:
            raise TimeIsUp

    def after_train(self) -> None:
        super().after_train()
        self._bar.close()

    def state_dict(self) -> dict[str, Any]:
        return {"progress": self.progress}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.progress = state["progress"]
