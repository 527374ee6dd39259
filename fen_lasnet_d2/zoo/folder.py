"""A model folder: settings as JSON, weights as safetensors, and ONNX graphs that point into them.

Nothing in it is code, or pickled.
"""

import os
import shutil
from pathlib import Path

from ..errors import InputError

SETTINGS = "model.json"
WEIGHTS = "weights.safetensors"
FLOAT_GRAPH = "model.onnx"
INT8_GRAPH = "model.int8.onnx"
CONFIG = "config.yaml"

_SHIPPED = Path(__file__).parent


def shipped_models() -> list[str]:
    return sorted(path.parent.name for path in _SHIPPED.glob(f"*/{SETTINGS}"))


def locate(model: str | os.PathLike[str]) -> Path:
    """The folder of a shipped model by its name, or of any model by its path."""
    folder = _SHIPPED / model if model in shipped_models() else Path(model)
    if not (folder / SETTINGS).is_file():
        hint = "; `fen-lasnet export` makes one from a checkpoint" if folder.is_file() else ""
        shipped = ", ".join(shipped_models())
        raise InputError(f"neither a shipped model ({shipped}) nor a model folder{hint}", model)
    return folder.absolute()


def network_folder(folder: Path) -> Path:
    """Where a model's weights and graphs are. `lines` has only its settings: it shares `words`'."""
    return _SHIPPED / "words" if folder.resolve() == (_SHIPPED / "lines").resolve() else folder


def copy_model(folder: Path, target: Path) -> None:
    """The copy stands alone, and is writable even if the package is not."""
    shutil.copytree(network_folder(folder), target, copy_function=shutil.copyfile)
    shutil.copyfile(folder / SETTINGS, target / SETTINGS)
