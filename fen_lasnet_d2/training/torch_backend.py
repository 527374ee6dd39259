"""Trained models in PyTorch, from a checkpoint or a model folder."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from detectron2.config import CfgNode
from detectron2.modeling import build_model

from ..config.files import get_config
from ..decoders import Candidates
from ..errors import InputError
from ..images import Pixels
from ..zoo.folder import CONFIG
from .batching import Batcher
from .checkpoints import TextCheckpointer
from .precision import mixed_precision


def load_model(cfg: CfgNode, weights: Path, device: str = "cpu") -> Any:
    """In evaluation mode."""
    cfg = cfg.clone()
    cfg.defrost()
    cfg.MODEL.WEIGHTS, cfg.MODEL.DEVICE = str(weights), device
    model = build_model(cfg)
    TextCheckpointer(model).load(cfg.MODEL.WEIGHTS)
    return model.eval()


def load_network(folder: Path, device: str, float32: bool) -> Callable[[Pixels], Candidates]:
    """`TextDetector`'s PyTorch back end. On a GPU it runs in bfloat16, unless `float32`."""
    devices = {"torch": "cpu"} | {
        f"cuda:{i}": f"cuda:{i}" for i in range(torch.cuda.device_count())
    }
    if torch.cuda.is_available():
        devices["cuda"] = "cuda"
    if device not in devices:
        raise InputError(f"no device {device!r} here; choose from cpu, {', '.join(devices)}")
    model = load_model(get_config(folder / CONFIG), folder, devices[device])
    if device == "torch":
        return model.run_one

    def network(pixels: Pixels) -> list[Candidates]:
        with mixed_precision(model.device, not float32):
            return model.run(pixels)

    return Batcher(network)
