"""Reading and writing configs, in YAML and for LazyConfig."""

import os
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import torch
import yaml
from detectron2.config import CfgNode, LazyConfig, get_cfg
from detectron2.utils.file_io import PathManager
from iopath.common.file_io import g_pathmgr
from omegaconf import DictConfig
from torch import nn

from ..data.catalog import register_source
from ..errors import InputError
from ..modeling.imagenet import load_imagenet_weights
from ..zoo.settings import ModelSettings
from .keys import add_fen_lasnet_config
from .stored_settings import folder_of_weights, inference_keys, own_folder


def find_config(file: str | os.PathLike[str]) -> str:
    package = Path(__file__).parents[1]
    # A wheel holds the configs inside the package; a checkout, beside it.
    for place in (Path(file), package / "configs" / file, package.parent / "configs" / file):
        if place.is_file():
            return str(place)
    raise InputError("no such config file", file)


def get_config(file: str | os.PathLike[str], overrides: Sequence[Any] = ()) -> CfgNode:
    """A whole config, on CUDA if there is a GPU.

    Where it names a model folder's weights, that folder's `model.json` gives the defaults.

    Args:
        file: a path, or the name of one of ours, such as "words.yaml" or "lasnet/small.yaml".
        overrides: keys and values in turn.
    """
    _silence_iopath()
    path = find_config(file)
    if path.endswith(".py"):
        raise InputError("is a LazyConfig, which `get_lazy_config` reads; this takes YAML", file)
    cfg = _merged(path, overrides)
    # A folder's own config is for that folder's model, whatever weights it was trained from.
    own = own_folder(path)
    if folder := own or folder_of_weights(cfg.MODEL.WEIGHTS):
        stored = [*chain(*inference_keys(cfg, ModelSettings.read(folder)).items())]
        cfg = _merged(path, [*stored, *overrides]) if own else _merged(path, overrides, stored)
    register_source(cfg)
    return cfg


def _merged(path: str, overrides: Sequence[Any], defaults: Sequence[Any] = ()) -> CfgNode:
    cfg = get_cfg()
    add_fen_lasnet_config(cfg)
    cfg.MODEL.DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        cfg.merge_from_list(list(defaults))
        cfg.merge_from_file(path, allow_unsafe=False)
        cfg.merge_from_list(list(overrides))
    except (AssertionError, KeyError, ValueError, yaml.YAMLError) as error:
        raise InputError(" ".join(str(error).split()), path) from None
    return cfg


def get_lazy_config(file: str | os.PathLike[str]) -> DictConfig:
    """A LazyConfig by its path, or one of ours by name: "lazy/lasnet.py" or "lazy/fen.py".

    It is Python, and is run.
    """
    _silence_iopath()
    cfg: DictConfig = LazyConfig.load(find_config(file))
    return cfg


def with_imagenet_weights(
    trunk: nn.Module, pretrained: str, pixel_mean: Sequence[float], pixel_std: Sequence[float]
) -> nn.Module:
    """`MODEL.BACKBONE.PRETRAINED` for a LazyConfig. With "" the weights stay random."""
    cfg = get_cfg()
    add_fen_lasnet_config(cfg)
    cfg.MODEL.BACKBONE.PRETRAINED, cfg.INPUT.FORMAT = pretrained, "RGB"
    cfg.MODEL.PIXEL_MEAN, cfg.MODEL.PIXEL_STD = list(pixel_mean), list(pixel_std)
    load_imagenet_weights(trunk, cfg)
    return trunk


def _silence_iopath() -> None:
    """Its usage log has nowhere to write, and says so with a traceback."""
    g_pathmgr.set_logging(False)
    PathManager.set_logging(False)


def portable_yaml(cfg: CfgNode, without: Sequence[str] = ()) -> str:
    """All of our keys, and those of Detectron2's that were changed: its releases differ in keys."""

    def changed(node: dict[str, Any], stock: dict[str, Any], path: str = "") -> dict[str, Any]:
        kept = {
            key: changed(value, stock.get(key, {}), f"{path}{key}.")
            if type(value) is dict
            else value
            for key, value in node.items()
            if (key not in stock or value != stock[key]) and path + key not in without
        }
        return {key: value for key, value in kept.items() if value != {}}

    stock = get_cfg()
    stock.MODEL.DEVICE, stock.OUTPUT_DIR = cfg.MODEL.DEVICE, cfg.OUTPUT_DIR
    kept = changed(yaml.safe_load(cfg.dump()), yaml.safe_load(stock.dump()))
    return str(yaml.safe_dump(kept | {"VERSION": cfg.VERSION}, default_flow_style=None))
