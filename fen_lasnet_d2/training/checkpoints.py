"""Checkpoints that load whole or not at all, and are never left half written."""

import itertools
import os
import pickle
import sys
from pathlib import Path
from typing import Any

import torch
from detectron2.checkpoint import DetectionCheckpointer
from detectron2.config import CfgNode

from ..errors import InputError
from ..files import replacing
from ..modeling.weights import SCHEME, read_weights, weights_of
from ..zoo.folder import locate
from .snapshots import SNAPSHOT_SUFFIX

_RUN_FILES = (
    "model_*.pth",
    "last_checkpoint",
    "config.yaml",
    "metrics.json",
    "log.txt*",
    "snapshot.safetensors",
    "events.*",
)


class TextCheckpointer(DetectionCheckpointer):
    """Also loads a model folder, and raises on weights that do not fit the model."""

    # At the start of a run, the layers that tell classes apart may be new, or no longer wanted.
    may_change_classes = False

    def load(self, path: str, *arguments: Any, **options: Any) -> Any:
        if path and os.path.isdir(path):
            return self._load_model({"model": weights_of(locate(path))})
        if path and "://" not in path and not path.startswith(SCHEME) and not os.path.isfile(path):
            raise InputError("no such checkpoint", path)
        return super().load(path, *arguments, **options)

    def save(self, name: str, **extra: Any) -> None:
        if not (self.save_dir and self.save_to_disk):
            return
        states = {key: value.state_dict() for key, value in self.checkpointables.items()}
        with replacing(Path(self.save_dir, f"{name}.pth")) as partial, partial.open("wb") as file:
            torch.save({"model": self.model.state_dict(), **states, **extra}, file)
            file.flush()
            os.fsync(file.fileno())
        with replacing(Path(self.save_dir, "last_checkpoint")) as partial:
            partial.write_text(f"{name}.pth")

    def _load_file(self, filename: str) -> Any:
        if filename.endswith(SNAPSHOT_SUFFIX):
            return {"model": read_weights(Path(filename))}
        try:
            return super()._load_file(filename)
        except (pickle.UnpicklingError, RuntimeError, EOFError, IndexError, KeyError):
            raise InputError("not a checkpoint, or a damaged one", filename) from None

    def _load_model(self, checkpoint: dict[str, Any]) -> Any:
        # Detectron2's ImageNet files hold a trunk alone, under other names.
        partial = checkpoint.get("matching_heuristics", False)
        unfit = super()._load_model(checkpoint)
        faults = {
            "have another shape": [name for name, *_ in unfit.incorrect_shapes],
            "are missing": [] if partial else unfit.missing_keys,
            "have no place in the model": [] if partial else unfit.unexpected_keys,
        }
        for fault, names in faults.items():
            names = [n for n in names if not (self.may_change_classes and ".classifier." in n)]
            if names:
                raise InputError(
                    f"the weights do not fit: {len(names)} {fault}, such as {names[0]}. They are "
                    "for another network; after changing the backbone, set MODEL.WEIGHTS to ''"
                )
        return unfit


def set_aside_earlier_run(cfg: CfgNode) -> None:
    """Before a fresh start, move the files of a run in `OUTPUT_DIR` to a folder of their own."""
    folder = Path(cfg.OUTPUT_DIR)
    if not any(folder.glob("model_*.pth")):
        return
    files = [path for pattern in _RUN_FILES for path in folder.glob(pattern)]
    if Path(cfg.MODEL.WEIGHTS).resolve() in map(Path.resolve, files):
        raise InputError("holds MODEL.WEIGHTS; pass --resume, or choose another OUTPUT_DIR", folder)
    names = (folder / f"earlier-run-{number}" for number in itertools.count(1))
    aside = next(name for name in names if not name.exists())
    aside.mkdir()
    for path in files:
        path.rename(aside / path.name)
    print(f"{folder} held a run; it is now in {aside}", file=sys.stderr)
