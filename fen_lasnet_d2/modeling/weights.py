"""A model folder's weights in PyTorch, and as `fen-lasnet://NAME` in Detectron2."""

import hashlib
from pathlib import Path
from typing import IO, Any

import safetensors.torch
import torch
from detectron2.utils.file_io import PathHandler, PathManager
from torch import Tensor, nn

from ..errors import InputError
from ..files import cached
from ..zoo.folder import WEIGHTS, locate

PREFIX = "fen-lasnet://"


def read_weights(folder: Path) -> dict[str, Tensor]:
    try:
        return safetensors.torch.load((folder / WEIGHTS).read_bytes())
    except safetensors.SafetensorError as error:
        raise InputError(f"damaged weights ({error})", folder / WEIGHTS) from None


def write_weights(weights: dict[str, Tensor], folder: Path) -> None:
    """Filters go to float16. Norms stay float32: their variances can leave its range."""
    stored = {
        name: (w.half() if w.ndim > 1 else w).cpu().contiguous() for name, w in weights.items()
    }
    (folder / WEIGHTS).write_bytes(safetensors.torch.save(stored))


def grow_from(model: nn.Module, folder: Path) -> None:
    """Copy each weight that has the same name and shape. The other layers stay as they are."""
    own, weights = model.state_dict(), read_weights(folder)
    unfit = {
        n.rpartition(".")[0] for n, w in weights.items() if n not in own or own[n].shape != w.shape
    }
    fitting = {n: w for n, w in weights.items() if n.rpartition(".")[0] not in unfit}
    if not any(name.startswith("backbone.") for name in fitting):
        raise InputError(
            "has another backbone, so MODEL.GROW_FROM has nothing to start from", folder
        )
    model.load_state_dict(fitting, strict=False)


class ModelFolderHandler(PathHandler):
    """Detectron2's own checkpointer cannot read safetensors, so it gets a cached `.pth` copy."""

    def _get_supported_prefixes(self) -> list[str]:
        return [PREFIX]

    def _get_local_path(self, path: str, **options: Any) -> str:
        folder = locate(path.removeprefix(PREFIX))
        name = hashlib.sha256((folder / WEIGHTS).read_bytes()).hexdigest()[:24] + ".pth"
        return str(cached(name, lambda copy: torch.save({"model": read_weights(folder)}, copy)))

    def _isfile(self, path: str, **options: Any) -> bool:
        return Path(self._get_local_path(path)).is_file()

    def _open(self, path: str, mode: str = "r", **options: Any) -> IO[Any]:
        return open(self._get_local_path(path), mode)


PathManager.register_handler(ModelFolderHandler())
