"""A model folder's weights in PyTorch, and as `fen-lasnet://NAME` in Detectron2."""

import hashlib
from pathlib import Path
from typing import IO, Any

import safetensors.torch
import torch
from detectron2.utils.file_io import PathHandler, PathManager
from torch import Tensor

from ..errors import InputError
from ..files import cached
from ..zoo.folder import FLOAT_GRAPH, WEIGHTS, locate, network_folder
from ..zoo.integrity import verify
from ..zoo.settings import ModelSettings

SCHEME = "fen-lasnet:"


def read_weights(file: Path) -> dict[str, Tensor]:
    try:
        return safetensors.torch.load(file.read_bytes())
    except safetensors.SafetensorError as error:
        raise InputError(f"damaged weights ({error})", file) from None


def weights_of(folder: Path) -> dict[str, Tensor]:
    folder = network_folder(folder)
    verify(folder, ModelSettings.read(folder).checksums, FLOAT_GRAPH)
    return read_weights(folder / WEIGHTS)


def folder_at(url: str) -> Path:
    """Upstream's checkpointer drops the two slashes before an absolute path."""
    return locate(url.removeprefix(SCHEME).removeprefix("//"))


def write_weights(
    weights: dict[str, Tensor], file: Path, notes: dict[str, str] | None = None
) -> None:
    """Filters go to float16. Norms stay float32: their variances can leave its range."""
    stored = {
        name: (w.half() if w.ndim > 1 else w).cpu().contiguous() for name, w in weights.items()
    }
    file.write_bytes(safetensors.torch.save(stored, notes))


class ModelFolderHandler(PathHandler):
    """Detectron2's own checkpointer cannot read safetensors, so it gets a cached `.pth` copy."""

    def _get_supported_prefixes(self) -> list[str]:
        return [SCHEME]

    def _get_local_path(self, path: str, **options: Any) -> str:
        folder = network_folder(folder_at(path))
        name = hashlib.sha256((folder / WEIGHTS).read_bytes()).hexdigest()[:24] + ".pth"
        return str(cached(name, lambda copy: torch.save({"model": weights_of(folder)}, copy)))

    def _isfile(self, path: str, **options: Any) -> bool:
        return Path(self._get_local_path(path)).is_file()

    def _open(self, path: str, mode: str = "r", **options: Any) -> IO[Any]:
        return open(self._get_local_path(path), mode)


PathManager.register_handler(ModelFolderHandler())
