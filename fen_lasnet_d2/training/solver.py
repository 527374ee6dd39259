"""The optimizers and schedules that Detectron2 does not build."""

from typing import Any

import torch
from detectron2 import solver
from detectron2.config import CfgNode
from fvcore.common.param_scheduler import (
    CompositeParamScheduler,
    ConstantParamScheduler,
    LinearParamScheduler,
    MultiStepParamScheduler,
)
from torch import Tensor, nn

from ..errors import InputError
from ..modeling.layers import Predictor
from .muon import Muon


def build_optimizer(cfg: CfgNode, model: nn.Module) -> torch.optim.Optimizer:
    """`SOLVER.OPTIMIZER`: "SGD", "AdamW" (plain Adam without weight decay) or "Muon"."""
    name = cfg.SOLVER.OPTIMIZER
    if name == "SGD":
        optimizer: torch.optim.Optimizer = solver.build_optimizer(cfg, model)
        return optimizer
    if name not in ("AdamW", "Muon"):
        raise InputError(f"SOLVER.OPTIMIZER is SGD, AdamW or Muon, not {name!r}")
    trained = [weight for weight in model.parameters() if weight.requires_grad]
    last = {layer.weight for layer in model.modules() if isinstance(layer, Predictor)}
    hidden = {weight for weight in trained if _is_matrix(weight)} - last
    groups: list[dict[str, Any]] = [
        {"params": [weight for weight in trained if weight in hidden]},
        {"params": [weight for weight in trained if weight not in hidden], "weight_decay": 0.0},
    ]
    kind = Muon if name == "Muon" else torch.optim.AdamW
    return kind(groups, lr=cfg.SOLVER.BASE_LR, weight_decay=cfg.SOLVER.WEIGHT_DECAY, fused=True)


def build_scheduler(cfg: CfgNode, optimizer: torch.optim.Optimizer) -> Any:
    """Adds "WarmupLinearLR", to zero, and "WarmupExponentialLR": `GAMMA` each `DECAY_PERIOD`."""
    own = cfg.SOLVER
    if own.LR_SCHEDULER_NAME == "WarmupLinearLR":
        decay = LinearParamScheduler(1, 0)
        if 0 < (held := own.DECAY_START / own.MAX_ITER) < 1:
            parts = [ConstantParamScheduler(1), decay]
            decay = CompositeParamScheduler(parts, [held, 1 - held], ["rescaled"] * 2)
        elif held:
            decay = ConstantParamScheduler(1)
    elif own.LR_SCHEDULER_NAME == "WarmupExponentialLR":
        steps = list(range(own.DECAY_PERIOD, own.MAX_ITER, own.DECAY_PERIOD))
        values = [own.GAMMA**count for count in range(len(steps) + 1)]
        decay = MultiStepParamScheduler(values, milestones=[*steps, own.MAX_ITER])
    else:
        return solver.build_lr_scheduler(cfg, optimizer)
    warmup = min(own.WARMUP_ITERS / own.MAX_ITER, 0.5)
    schedule = solver.WarmupParamScheduler(decay, own.WARMUP_FACTOR, warmup, own.WARMUP_METHOD)
    return solver.LRMultiplier(optimizer, schedule, own.MAX_ITER)


def _is_matrix(weight: Tensor) -> bool:
    """A matrix between two wide layers: not a norm, a bias or a depthwise filter."""
    return weight.ndim > 1 and min(weight.shape[:2]) >= 16
