"""A model folder's `model.json` as config keys, so that `detect` and `--eval-only` agree."""

from pathlib import Path
from typing import Any

from detectron2.config import CfgNode
from detectron2.modeling import META_ARCH_REGISTRY

from ..errors import InputError
from ..modeling.text_model import TextModel, keys_of
from ..modeling.weights import SCHEME, folder_at
from ..zoo.folder import CONFIG, SETTINGS
from ..zoo.settings import ModelSettings


def own_folder(config_file: str) -> Path | None:
    """The model folder whose config this is, if it is one's."""
    path = Path(config_file).absolute()
    return path.parent if path.name == CONFIG and path.with_name(SETTINGS).is_file() else None


def folder_of_weights(weights: str) -> Path | None:
    """The model folder that `MODEL.WEIGHTS` names, if it names one."""
    if weights.startswith(SCHEME):
        return folder_at(weights)
    return Path(weights) if weights and Path(weights, SETTINGS).is_file() else None


def inference_keys(cfg: CfgNode, settings: ModelSettings) -> dict[str, Any]:
    """Each config key that `model.json` is the home of, with its value there."""
    name = cfg.MODEL.META_ARCHITECTURE
    if name not in META_ARCH_REGISTRY:
        raise InputError(f"no meta-architecture {name!r}; import the package that registers it")
    kind = META_ARCH_REGISTRY.get(name)
    if not (issubclass(kind, TextModel) and isinstance(settings.decoder, kind.decoder_type)):
        return {}  # The weights are only borrowed for another model.
    if list(getattr(settings.decoder, "levels", ())) != list(cfg.MODEL.LASNET.LEVELS):
        return {}  # An earlier run's config, from when this name meant a one-level network.
    return keys_of(settings.search, "TEST.TEXT") | kind.decoder_keys(settings.decoder)
