"""The optimizers and schedules that Detectron2 does not build."""

from collections import defaultdict
from typing import Any

import torch
from detectron2 import solver
from detectron2.config import CfgNode
from fvcore.common.param_scheduler import LinearParamScheduler, MultiStepParamScheduler
from torch import Tensor, nn

from ..errors import InputError
from .precision import has_bfloat16


def build_optimizer(cfg: CfgNode, model: nn.Module) -> torch.optim.Optimizer:
    """`SOLVER.OPTIMIZER`: "SGD", "AdamW" (plain Adam without weight decay) or "Muon"."""
    name = cfg.SOLVER.OPTIMIZER
    if name == "SGD":
        optimizer: torch.optim.Optimizer = solver.build_optimizer(cfg, model)
        return optimizer
    if name not in ("AdamW", "Muon"):
        raise InputError(f"SOLVER.OPTIMIZER is SGD, AdamW or Muon, not {name!r}")
    trained = [weight for weight in model.parameters() if weight.requires_grad]
    groups: list[dict[str, Any]] = [
        {"params": [weight for weight in trained if _is_hidden(weight)]},
        {"params": [weight for weight in trained if not _is_hidden(weight)], "weight_decay": 0.0},
    ]
    kind = Muon if name == "Muon" else torch.optim.AdamW
    return kind(groups, lr=cfg.SOLVER.BASE_LR, weight_decay=cfg.SOLVER.WEIGHT_DECAY, fused=True)


def build_scheduler(cfg: CfgNode, optimizer: torch.optim.Optimizer) -> Any:
    """Adds "WarmupLinearLR", to zero, and "WarmupExponentialLR": `GAMMA` each `DECAY_PERIOD`."""
    own = cfg.SOLVER
    if own.LR_SCHEDULER_NAME == "WarmupLinearLR":
        decay = LinearParamScheduler(1, 0)
    elif own.LR_SCHEDULER_NAME == "WarmupExponentialLR":
        steps = list(range(own.DECAY_PERIOD, own.MAX_ITER, own.DECAY_PERIOD))
        values = [own.GAMMA**count for count in range(len(steps) + 1)]
        decay = MultiStepParamScheduler(values, milestones=[*steps, own.MAX_ITER])
    else:
        return solver.build_lr_scheduler(cfg, optimizer)
    warmup = min(own.WARMUP_ITERS / own.MAX_ITER, 0.5)
    schedule = solver.WarmupParamScheduler(decay, own.WARMUP_FACTOR, warmup, own.WARMUP_METHOD)
    return solver.LRMultiplier(optimizer, schedule, own.MAX_ITER)


def _is_hidden(weight: Tensor) -> bool:
    """A matrix between two wide layers: not a norm, a bias, a depthwise filter or a predictor."""
    return weight.ndim > 1 and min(weight.shape[:2]) >= 16


class Muon(torch.optim.AdamW):
    """Orthogonalised momentum for the first group, and AdamW for the rest.

    PyTorch's own Muon refuses convolutions. Steps are scaled to AdamW's size, so they share a rate.
    """

    momentum = 0.9

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        group, by_shape = self.param_groups[0], defaultdict(list)
        for weight in group["params"]:
            if weight.grad is not None:
                if not self.state[weight]:
                    self.state[weight] = {"step": torch.zeros(()), "mean": torch.zeros_like(weight)}
                mean = self.state[weight]["mean"].lerp_(weight.grad, 1 - self.momentum)
                update = weight.grad.lerp_(mean, self.momentum).flatten(1)
                by_shape[update.shape].append((weight, update))
                weight.grad = None  # AdamW passes over it.
        for shape, pairs in by_shape.items():
            directions = _orthogonalise(torch.stack([update for _, update in pairs]))
            for (weight, _), direction in zip(pairs, directions, strict=True):
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                weight.sub_(
                    direction.reshape(weight.shape), alpha=group["lr"] * 0.2 * max(shape) ** 0.5
                )
        super().step()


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
