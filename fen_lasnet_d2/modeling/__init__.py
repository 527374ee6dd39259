"""Backbones and models. Importing any of them registers all with Detectron2."""

from .backbone import TextFPN, TimmBackbone
from .fen.anchors import TextAnchorGenerator
from .fen.hyper_features import HyperFeatures
from .fen.model import FEN
from .fen.pooler import AdaptivePSROIPooler
from .fen.roi_heads import AdaptivePSROIHeads
from .fen.rpn import TextRPN
from .fen.rpn_head import FERPNHead
from .lasnet.head import LASNetHead
from .lasnet.model import LASNet

__all__ = [
    "FEN",
    "AdaptivePSROIHeads",
    "AdaptivePSROIPooler",
    "FERPNHead",
    "HyperFeatures",
    "LASNet",
    "LASNetHead",
    "TextAnchorGenerator",
    "TextFPN",
    "TextRPN",
    "TimmBackbone",
]
