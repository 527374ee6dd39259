"""The Muon optimizer, for convolutions."""

import math
from collections import defaultdict
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .precision import has_bfloat16

_GPU_PADDING = 256


class Muon(torch.optim.AdamW):
    """Orthogonalised momentum for the first group, and AdamW for the rest.

    PyTorch's own refuses convolutions, and timm's is slower: it takes one matrix at a time. Steps
    are scaled to AdamW's size, so that both share a rate.
    """

    _workspace: "_Workspace | None" = None

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        group = self.param_groups[0]
        weights = [weight for weight in group["params"] if weight.grad is not None]
        if weights:
            self._move(weights, group["lr"], group["weight_decay"], group["betas"][0])
        super().step()

    def _move(self, weights: list[Tensor], rate: float, decay: float, momentum: float) -> None:
        updates: list[Any] = [weight.grad for weight in weights]
        for weight in weights:
            weight.grad = None  # AdamW passes over it.
            if not self.state[weight]:
                self.state[weight] = {"step": torch.zeros(()), "mean": torch.zeros_like(weight)}
        means = [self.state[weight]["mean"] for weight in weights]
        torch._foreach_lerp_(means, updates, 1 - momentum)
        torch._foreach_lerp_(updates, means, momentum)
        if self._workspace is None or len(self._workspace.slots) != len(weights):
            self._workspace = _Workspace(weights)
        self._workspace.orthogonalise(updates)
        torch._foreach_mul_(weights, 1 - rate * decay)
        torch._foreach_add_(weights, updates, alpha=-0.2 * rate)


class _Workspace:
    """Stacks of matrices, with a slot that is shaped like each weight.

    Zero padding does not change the result. A GPU pads to a few shapes, as its time goes on
    launching kernels; a CPU's goes on arithmetic.
    """

    def __init__(self, weights: list[Tensor]) -> None:
        shapes = [(len(weight), weight[0].numel()) for weight in weights]
        stacks = defaultdict(list)
        for number, (rows, columns) in enumerate(shapes):
            short = math.ceil(min(rows, columns) / _GPU_PADDING)
            stacks[(short, rows > columns) if weights[0].is_cuda else (rows, columns)].append(
                number
            )
        self.scales = [max(shape) ** 0.5 for shape in shapes]
        self.stacks, self.slots = [], list(weights)
        for members in stacks.values():
            largest = np.max([shapes[number] for number in members], axis=0).tolist()
            self.stacks.append(weights[0].new_zeros(len(members), *largest))
            for matrix, number in zip(self.stacks[-1], members, strict=True):
                rows, columns = shapes[number]
                self.slots[number] = matrix[:rows, :columns].unflatten(1, weights[number].shape[1:])

    def orthogonalise(self, updates: list[Tensor]) -> None:
        """In place, and scaled so that each entry is about 1 in size."""
        torch._foreach_copy_(self.slots, updates)
        for stack in self.stacks:
            stack.copy_(_orthogonalise(stack))
        torch._foreach_copy_(updates, self.slots)
        torch._foreach_mul_(updates, self.scales)


def _orthogonalise(matrices: Tensor) -> Tensor:
    """Five Newton-Schulz steps bring every singular value of each matrix near 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonalise(matrices.mT).mT
    result: Tensor = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    result = (result.bfloat16() if has_bfloat16(result.device) else result).contiguous()
    for _ in range(5):
        gram = result @ result.mT
        result = result.baddbmm(
            gram.baddbmm(gram, gram, beta=-4.775, alpha=2.0315), result, beta=3.4445
        )
    return result
