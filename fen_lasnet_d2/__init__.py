"""FEN and LASNet text detection for Detectron2.

The public names are imported on first use, so `TextDetector` works without PyTorch.
"""

from importlib import import_module
from typing import Any

__version__ = "0.6.1"

_MODULES = {
    "InputError": "errors",
    "Detections": "detections",
    "Page": "images",
    "rapidocr_with": "rapidocr_adapter",
    "TextDetector": "inference.detector",
    "add_fen_lasnet_config": "config",
    "get_config": "config",
    "get_lazy_config": "config",
    "register_text_dataset": "data.catalog",
    "TextMapper": "data.mapper",
    "TextEvaluator": "training.evaluator",
    "TextTrainer": "training.trainer",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if _MODULES[name].startswith(("data", "training")):
        import_module(".config", __name__)
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)
