"""Adaptively weighted position-sensitive RoI pooling."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from detectron2.structures import Boxes
from torch import Tensor, nn
from torchvision.ops import ps_roi_align

# A text logit and four box deltas. One logit equals the paper's softmax over two classes.
VALUES = 5


class Pooled(NamedTuple):
    scores: Tensor  # (R,): the fused text probability
    deltas: Tensor  # (R, 4): the fused box deltas
    grids: Tensor  # (R, grids, 5): each grid's own logit and deltas


class AdaptivePSROIPooler(nn.Module):
    """Pools each box on several grids, and weights each grid by its own text probability.

    With one grid it is R-FCN's pooling.
    """

    def __init__(self, grids: Sequence[Sequence[int]], stride: int, samples: int = 2) -> None:
        """
        Args:
            grids: rows and columns of each.
            samples: bilinear samples along each side of a bin. Unset, an empty box gives NaN.
        """
        super().__init__()
        self.grids = [(rows, columns) for rows, columns in grids]
        self.stride, self.samples = stride, samples

    def forward(self, maps: Sequence[Tensor], boxes: Sequence[Boxes]) -> Pooled:
        """
        Args:
            maps: for each grid, (N, 5 * rows * columns, H, W), ordered by value, row and column.
            boxes: for each of the N images.
        """
        with torch.autocast(maps[0].device.type, enabled=False):
            dtype = torch.promote_types(maps[0].dtype, torch.float32)
            rois = [each.tensor.to(dtype) for each in boxes]
            bins = (
                ps_roi_align(own.to(dtype), rois, grid, 1 / self.stride, self.samples)
                for own, grid in zip(maps, self.grids, strict=True)
            )
            grids = torch.stack([each.mean(dim=(2, 3)) for each in bins], dim=1)
            # S / sum(S), in a form that cannot divide by zero.
            weights = nn.functional.logsigmoid(grids[..., 0]).softmax(dim=1)
            scores = (weights * grids[..., 0].sigmoid()).sum(dim=1)
            return Pooled(scores, (weights[..., None] * grids[..., 1:]).sum(dim=1), grids)
