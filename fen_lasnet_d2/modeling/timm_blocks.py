"""Faster training for timm's own blocks. Their weights and results stay the same."""

from typing import Any

from timm.layers.conv_bn_act import ConvNormAct
from timm.layers.norm_act import BatchNormAct2d
from torch import Tensor, nn

from .layers import DepthwiseConv2d, can_fold, folded


class _FoldingBlock(ConvNormAct):
    def forward(self, x: Tensor) -> Tensor:
        norm: Any = self.bn
        if not can_fold(self.conv, norm):
            return super().forward(x)
        return norm.act(norm.drop(folded(self.conv, norm, x)))


def speed_up(model: nn.Module) -> None:
    DepthwiseConv2d.adopt(model)
    for block in model.modules():
        if type(block) is ConvNormAct and type(block.bn) is BatchNormAct2d and block.aa is None:
            block.__class__ = _FoldingBlock
