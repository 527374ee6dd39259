"""The feature enhancement RPN head (FE-RPN)."""

from typing import Any

import torch
from detectron2.config import CfgNode, configurable
from detectron2.layers import ShapeSpec
from detectron2.modeling import RPN_HEAD_REGISTRY, build_anchor_generator
from torch import Tensor, nn
from torch.nn import functional as F

from ..layers import ConvBlock, Predictor, upsample


@RPN_HEAD_REGISTRY.register()
class FERPNHead(nn.Module):
    """Joins a 3x3 window, a 1x3 window and a pooled context, then refines them."""

    @configurable
    def __init__(
        self, *, in_channels: int, channels: int, num_anchors: int, box_dim: int = 4, norm: str = ""
    ) -> None:
        super().__init__()
        self.square = ConvBlock(in_channels, channels, 3, norm)
        self.wide = ConvBlock(in_channels, channels // 2, (1, 3), norm)
        self.context = ConvBlock(in_channels, channels // 2, 1, norm)
        self.context_smoothing = ConvBlock(channels // 2, channels // 2, 3, norm)
        self.join = ConvBlock(channels + channels // 2 * 2, channels, 1, norm)
        self.residual = nn.Sequential(
            ConvBlock(channels, channels // 2, 1, norm),
            ConvBlock(channels // 2, channels // 2, 3, norm),
            nn.Sequential(*list(ConvBlock(channels // 2, channels, 1, norm))[:-1]),
        )
        self.objectness_logits = Predictor(channels, num_anchors)
        self.anchor_deltas = Predictor(channels, num_anchors * box_dim)

    @classmethod
    def from_config(cls, cfg: CfgNode, input_shape: list[ShapeSpec]) -> dict[str, Any]:
        anchors = build_anchor_generator(cfg, input_shape)
        return {
            "in_channels": input_shape[0].channels,
            "channels": cfg.MODEL.FEN.RPN_CHANNELS,
            "num_anchors": anchors.num_anchors[0],
            "box_dim": anchors.box_dim,
            "norm": cfg.MODEL.FEN.NORM,
        }

    def forward(self, features: list[Tensor]) -> tuple[list[Tensor], list[Tensor]]:
        """For each level, (N, anchors, H, W) logits and (N, anchors * box_dim, H, W) deltas."""
        enhanced = [self._enhance(level) for level in features]
        return list(map(self.objectness_logits, enhanced)), list(map(self.anchor_deltas, enhanced))

    def _enhance(self, level: Tensor) -> Tensor:
        # Resizing and then convolving leaves no checkerboard, as a transposed convolution would.
        pooled = upsample(self.context(F.max_pool2d(level, 2, ceil_mode=True)))
        context = self.context_smoothing(pooled[..., : level.shape[2], : level.shape[3]])
        joined = self.join(torch.cat([self.square(level), self.wide(level), context], dim=1))
        return F.relu(joined + self.residual(joined))
