"""Logging and checking each step's losses, without making the host wait for a GPU."""

import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import torch
from detectron2.utils.events import EventStorage
from torch import Tensor


class _Step(NamedTuple):
    number: int
    images: Sequence[str]
    names: list[str]
    values: Tensor
    arrival: torch.cuda.Event | None


class LossLog:
    """On a GPU, a step's losses are read once they have arrived, a step or two later."""

    def __init__(self) -> None:
        self._steps = deque[_Step]()

    def add(self, step: int, losses: dict[str, Tensor], images: Sequence[str]) -> None:
        values = torch.stack(list(losses.values())).detach()
        arrival = torch.cuda.Event() if values.is_cuda else None
        copy = values.to("cpu", non_blocking=values.is_cuda)
        if arrival:
            arrival.record(torch.cuda.current_stream(values.device))
        self._steps.append(_Step(step, images, list(losses), copy, arrival))

    def write(self, storage: EventStorage, wait: bool) -> None:
        """
        Raises:
            FloatingPointError: for a loss that is not finite, naming its images.
        """
        while self._steps:
            step = self._steps[0]
            if step.arrival and not step.arrival.query():
                if not wait:
                    return
                step.arrival.synchronize()
            self._steps.popleft()
            values = dict(zip(step.names, step.values.tolist(), strict=True))
            if not math.isfinite(total := sum(values.values())):
                raise FloatingPointError(
                    f"the losses are {values} at step {step.number}, on {', '.join(step.images)}"
                )
            storage.put_scalars(total_loss=total, **values)
