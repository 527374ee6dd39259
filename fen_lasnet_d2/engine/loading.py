"""Trained models in PyTorch, from a checkpoint or a model folder."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from detectron2.config import CfgNode
from detectron2.modeling import build_model

from ..errors import InputError
from ..geometry.decoding import Candidates, Decoding
from ..images import Pixels
from ..zoo.folder import CONFIG
from .checkpoints import TextCheckpointer
from .config_files import get_config


def load_model(cfg: CfgNode, weights: Path, device: str = "cpu") -> Any:
    """In evaluation mode."""
    cfg = cfg.clone()
    cfg.defrost()
    cfg.MODEL.WEIGHTS, cfg.MODEL.DEVICE = str(weights), device
    model = build_model(cfg)
    TextCheckpointer(model).load(cfg.MODEL.WEIGHTS)
    return model.eval()


def load_network(folder: Path, device: str, decoding: Decoding) -> Callable[[Pixels], Candidates]:
    """`TextDetector`'s PyTorch back end."""
    devices = {"torch": "cpu"} | {
        f"cuda:{i}": f"cuda:{i}" for i in range(torch.cuda.device_count())
    }
    if torch.cuda.is_available():
        devices["cuda"] = "cuda"
    if device not in devices:
        raise InputError(f"no device {device!r} here; choose from cpu, {', '.join(devices)}")
    model = load_model(get_config(folder / CONFIG), folder, devices[device])
    model.head.decoding = decoding
    network: Callable[[Pixels], Candidates] = model.candidates
    return network
