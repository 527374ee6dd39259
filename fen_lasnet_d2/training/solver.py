"""The optimizers and schedules that Detectron2 does not build."""

from typing import Any

import torch
from detectron2 import solver
from detectron2.config import CfgNode
from detectron2.solver.build import maybe_add_gradient_clipping
from fvcore.common.param_scheduler import (
    CompositeParamScheduler,
    ConstantParamScheduler,
    LinearParamScheduler,
    MultiStepParamScheduler,
)
from torch import Tensor, nn

from ..config.stock_keys import refuse_changes
from ..errors import InputError
from ..modeling.layers import Classifier, Predictor
from .muon import Muon

# At the rate that suits trained layers, new ones would take thousands of steps.
_LEAST_CLASSIFIER_RATE = 0.003
_NORMS = nn.modules.batchnorm._NormBase, nn.GroupNorm, nn.LayerNorm


def build_optimizer(cfg: CfgNode, model: nn.Module) -> torch.optim.Optimizer:
    """`SOLVER.OPTIMIZER`: "SGD", "AdamW" (plain Adam without weight decay) or "Muon"."""
    own = cfg.SOLVER
    if own.OPTIMIZER == "SGD":
        return solver.build_optimizer(cfg, model)
    if own.OPTIMIZER not in ("AdamW", "Muon"):
        raise InputError(f"SOLVER.OPTIMIZER is SGD, AdamW or Muon, not {own.OPTIMIZER!r}")
    if own.OPTIMIZER == "AdamW":
        refuse_changes(cfg, {"SOLVER.NESTEROV": "AdamW has no such form, unlike SGD and Muon"})
    kind = maybe_add_gradient_clipping(cfg, Muon if own.OPTIMIZER == "Muon" else torch.optim.AdamW)
    settings = {"lr": own.BASE_LR, "weight_decay": own.WEIGHT_DECAY, "fused": True}
    return kind(_groups(own, model), betas=(own.MOMENTUM, 0.999), **settings)


def restore_optimizer(optimizer: Any, state: dict[str, Any], model: nn.Module) -> None:
    """Also from releases up to 0.2.0, whose first group held every wide matrix, predictors too."""
    sizes = [[len(g["params"]) for g in e["param_groups"]] for e in (state, optimizer.state_dict())]
    if sizes[0] != sizes[1] and len(sizes[0]) == len(sizes[1]) == 2:
        trained = [weight for weight in model.parameters() if weight.requires_grad]
        numbers = {w: n for n, w in enumerate(sorted(trained, key=lambda w: not _is_matrix(w)))}
        groups = [[numbers[w] for w in group["params"]] for group in optimizer.param_groups]
        # A predictor that leaves Muon for AdamW starts its moments afresh.
        kept = {n: e for n, e in state["state"].items() if n in groups[0] or "exp_avg" in e}
        regrouped = [
            old | {"params": n} for old, n in zip(state["param_groups"], groups, strict=True)
        ]
        state = {"state": kept, "param_groups": regrouped}
    optimizer.load_state_dict(state)


def _groups(own: CfgNode, model: nn.Module) -> list[dict[str, Any]]:
    """The hidden matrices first. The rest decay only where a key says so."""
    hidden: list[Tensor] = []
    others: dict[tuple[float, float], list[Tensor]] = {}
    owners = {w: layer for layer in model.modules() for w in layer.parameters(recurse=False)}
    fresh = {w for m in model.modules() if isinstance(m, Classifier) for w in m.parameters()}
    for name, weight in model.named_parameters():
        layer, is_bias = owners[weight], name.endswith("bias")
        if not weight.requires_grad:
            continue
        if _is_matrix(weight) and not isinstance(layer, Predictor) and weight not in fresh:
            hidden.append(weight)
            continue
        decay = own.WEIGHT_DECAY_NORM if isinstance(layer, _NORMS) else 0.0
        if is_bias and own.WEIGHT_DECAY_BIAS is not None:
            decay = own.WEIGHT_DECAY_BIAS
        rate = own.BASE_LR * (own.BIAS_LR_FACTOR if is_bias else 1)
        rate = max(rate, _LEAST_CLASSIFIER_RATE) if weight in fresh else rate
        others.setdefault((rate, decay), []).append(weight)
    rest = [{"params": w, "lr": lr, "weight_decay": decay} for (lr, decay), w in others.items()]
    return [{"params": hidden}, *rest]


def build_scheduler(cfg: CfgNode, optimizer: torch.optim.Optimizer) -> Any:
    """Adds "WarmupLinearLR" and "WarmupExponentialLR"."""
    own = cfg.SOLVER
    if own.LR_SCHEDULER_NAME == "WarmupLinearLR":
        decay = LinearParamScheduler(1, own.get("BASE_LR_END", 0) / (own.BASE_LR or 1))
        if 0 < (held := own.DECAY_START / own.MAX_ITER) < 1:
            parts = [ConstantParamScheduler(1), decay]
            decay = CompositeParamScheduler(parts, [held, 1 - held], ["rescaled"] * 2)
        elif held:
            decay = LinearParamScheduler(1, 1)  # A constant one refuses the step after the last.
    elif own.LR_SCHEDULER_NAME == "WarmupExponentialLR":
        steps = list(range(own.DECAY_PERIOD, own.MAX_ITER, own.DECAY_PERIOD))
        values = [own.GAMMA**count for count in range(len(steps) + 1)]
        decay = MultiStepParamScheduler(values, milestones=[*steps, own.MAX_ITER])
    else:
        return solver.build_lr_scheduler(cfg, optimizer)
    refuse_changes(cfg, {"SOLVER.RESCALE_INTERVAL": "our schedules count from step 0"})
    warmup = min(own.WARMUP_ITERS / own.MAX_ITER, 0.5)
    schedule = solver.WarmupParamScheduler(decay, own.WARMUP_FACTOR, warmup, own.WARMUP_METHOD)
    return solver.LRMultiplier(optimizer, schedule, own.MAX_ITER)


def _is_matrix(weight: Tensor) -> bool:
    """A matrix between two wide layers: not a norm, a bias or a depthwise filter."""
    return weight.ndim > 1 and min(weight.shape[:2]) >= 16
