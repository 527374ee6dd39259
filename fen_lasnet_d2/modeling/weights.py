"""A model folder's weights in PyTorch, and as `fen-lasnet://NAME` in Detectron2."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any

import safetensors.torch
import torch
from detectron2.utils.file_io import PathHandler, PathManager
from torch import Tensor, nn

from ..errors import InputError
from ..files import cached
from ..zoo.folder import FLOAT_GRAPH, WEIGHTS, locate, network_folder
from ..zoo.integrity import verify
from ..zoo.settings import ModelSettings

SCHEME = "fen-lasnet:"
_LATERAL = re.compile(r"(backbone\..*)lateral\.\d+\.0\.weight")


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


def grow_from(model: nn.Module, folder: Path) -> None:
    """Copy each weight that has the same name and shape. The other layers stay as they are."""
    own = model.state_dict()
    weights = _with_pyramid_as_in(own, weights_of(folder))
    unfit = {
        n.rpartition(".")[0] for n, w in weights.items() if n not in own or own[n].shape != w.shape
    }
    fitting = {n: w for n, w in weights.items() if n.rpartition(".")[0] not in unfit}
    if not any(name.startswith("backbone.") for name in fitting):
        raise InputError(
            "has another backbone, so MODEL.GROW_FROM has nothing to start from", folder
        )
    model.load_state_dict(fitting, strict=False)


def _with_pyramid_as_in(own: dict[str, Tensor], weights: dict[str, Tensor]) -> dict[str, Tensor]:
    """FEN keeps its `TextFPN` further in than LASNet, and has only the coarse levels."""
    (home, levels), (origin, given) = _pyramid_in(own), _pyramid_in(weights)
    if not (levels and given):
        return weights
    renamed = {}
    for name, weight in weights.items():
        part, number, rest = [*name.removeprefix(origin).split(".", 2), ""][:3]
        if part in ("lateral", "top_down", "output"):
            name = f"{home}{part}.{int(number) + levels - given}.{rest}"
        elif part == "bottom_up":
            name = home + name.removeprefix(origin)
        renamed[name] = weight
    return renamed


def _pyramid_in(names: Iterable[str]) -> tuple[str, int]:
    """What its names start with, and how many levels it has."""
    found = [match for name in names if (match := _LATERAL.fullmatch(name))]
    return found[0][1] if found else "", len(found)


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
