"""A running average of the weights."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from detectron2.engine import HookBase
from torch import Tensor, nn


class AveragedWeights(HookBase):
    """The model takes the average for each evaluation, and for good after the last step."""

    def __init__(self, model: nn.Module, decay: float) -> None:
        self._model, self._decay = model, decay
        self._average: list[Tensor] = []

    def before_train(self) -> None:
        self._weights = [w for w in self._model.state_dict().values() if w.is_floating_point()]
        start = self._average or self._weights
        self._average = [
            torch.empty_like(weight).copy_(value)
            for weight, value in zip(self._weights, start, strict=True)
        ]

    def after_step(self) -> None:
        steps = self.trainer.iter + 1
        # Early on the memory is short, so that the starting weights are soon forgotten.
        decay = min(self._decay, steps / (steps + 9))
        torch._foreach_lerp_(self._average, self._weights, 1 - decay)
        if steps == self.trainer.max_iter:
            torch._foreach_copy_(self._weights, self._average)

    @contextmanager
    def applied(self) -> Iterator[None]:
        own = [weight.clone() for weight in self._weights]
        torch._foreach_copy_(self._weights, self._average)
        try:
            yield
        finally:
            torch._foreach_copy_(self._weights, own)

    def state_dict(self) -> dict[str, Any]:
        return {"average": self._average}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._average = state["average"]
