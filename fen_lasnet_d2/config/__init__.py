"""Importing this registers our models, datasets and `fen-lasnet://` weights with Detectron2."""

from ..data.catalog import register_builtin_datasets
from ..modeling import weights  # noqa: F401
from .files import get_config, get_lazy_config
from .keys import add_fen_lasnet_config

__all__ = ["add_fen_lasnet_config", "get_config", "get_lazy_config"]

register_builtin_datasets()
