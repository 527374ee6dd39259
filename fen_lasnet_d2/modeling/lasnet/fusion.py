"""LASNet's feature fusion module (FFM)."""

from collections.abc import Sequence

from detectron2.layers import ShapeSpec
from torch import Tensor, nn

from ..layers import ConvBlock, upsample


class FeatureFusion(nn.Module):
    """Weights each stage by its own attention map, and sums the stages on the finest grid.

    Pointwise layers commute with nearest-neighbour resizing, so each runs at its stage's own size.
    """

    def __init__(self, stages: Sequence[ShapeSpec], channels: int, norm: str) -> None:
        super().__init__()
        self.strides = [stage.stride for stage in stages]
        self.project = nn.ModuleList(
            nn.Identity()
            if stage.channels == channels
            else ConvBlock(stage.channels, channels, 1, norm)
            for stage in stages
        )
        self.attention = nn.ModuleList(nn.Conv2d(channels, 1, 1) for _ in stages)

    def forward(self, stages: Sequence[Tensor]) -> Tensor:
        """`stages` run from fine to coarse."""

        def weighted(level: int) -> Tensor:
            features: Tensor = self.project[level](stages[level])
            weight: Tensor = self.attention[level](features).sigmoid()
            return features * weight

        fused = weighted(-1)
        for level in reversed(range(len(stages) - 1)):
            fused = weighted(level) + upsample(
                fused, self.strides[level + 1] // self.strides[level]
            )
        return fused
