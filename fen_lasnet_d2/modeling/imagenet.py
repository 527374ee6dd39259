"""ImageNet weights from timm, by name, for timm's models and Detectron2's ResNet."""

import re
from typing import Any

import numpy as np
from detectron2.config import CfgNode
from detectron2.modeling import ResNet
from torch import nn

from ..errors import InputError

_RESNET_RENAMES = (
    (r"^(conv1|bn1)", r"stem.\1"),
    (r"^layer(\d)", lambda match: f"res{int(match[1]) + 1}"),
    (r"bn(\d)", r"conv\1.norm"),
    (r"downsample\.0", "shortcut"),
    (r"downsample\.1", "shortcut.norm"),
)


def load_imagenet_weights(trunk: nn.Module, cfg: CfgNode) -> None:
    """Load `MODEL.BACKBONE.PRETRAINED`, unless `MODEL.WEIGHTS` is about to replace it."""
    name = cfg.MODEL.BACKBONE.PRETRAINED
    if not name or cfg.MODEL.WEIGHTS or cfg.MODEL.GROW_FROM:
        return
    import timm

    source: Any = timm.create_model(
        name, pretrained=True, features_only=not isinstance(trunk, ResNet)
    )
    _check_inputs(cfg, source.pretrained_cfg, name)
    if isinstance(trunk, ResNet):
        if cfg.MODEL.RESNETS.STRIDE_IN_1X1:
            raise InputError("needs MODEL.RESNETS.STRIDE_IN_1X1: False", name)
        weights = {_resnet_key(key): value for key, value in source.state_dict().items()}
    else:
        weights = {f"model.{key}": value for key, value in source.state_dict().items()}
    own = trunk.state_dict()
    if unfit := [key for key in own if key not in weights or weights[key].shape != own[key].shape]:
        raise InputError(f"MODEL.BACKBONE.PRETRAINED does not fit the backbone at {unfit[0]}", name)
    trunk.load_state_dict({key: weights[key] for key in own})


def _resnet_key(key: str) -> str:
    for pattern, replacement in _RESNET_RENAMES:
        key = re.sub(pattern, replacement, key)
    return key


def _check_inputs(cfg: CfgNode, wanted: dict[str, tuple[float, ...]], name: str) -> None:
    """A wrong colour order or scale would train without complaint, and badly."""
    mean, std = (np.round(np.multiply(wanted[key], 255), 3).tolist() for key in ("mean", "std"))
    given = [cfg.MODEL.PIXEL_MEAN, cfg.MODEL.PIXEL_STD]
    if cfg.INPUT.FORMAT != "RGB" or not np.allclose(given, [mean, std], atol=1):
        needs = f"INPUT.FORMAT: RGB, MODEL.PIXEL_MEAN: {mean} and MODEL.PIXEL_STD: {std}"
        raise InputError(f"needs {needs}", name)
