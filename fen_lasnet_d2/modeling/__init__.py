"""Backbones and models. Importing any of them registers all with Detectron2."""

from .backbone import TextFPN, TimmBackbone
from .lasnet.head import LASNetHead
from .lasnet.model import LASNet

__all__ = ["LASNet", "LASNetHead", "TextFPN", "TimmBackbone"]
