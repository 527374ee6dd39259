"""Adaptively weighted position-sensitive RoI pooling."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

# A text logit and four box deltas. One logit equals the paper's softmax over two classes.
VALUES = 5


class Pooled(NamedTuple):
    scores: Tensor  # (N, R): the fused text probability
    deltas: Tensor  # (N, R, 4): the fused box deltas
    grids: Tensor  # (N, R, grids, 5): each grid's own logit and deltas


class AdaptivePSROIPooler(nn.Module):
    """Pools each box on several grids, and weights each grid by its own text probability.

    With one grid it is R-FCN's pooling. It samples as torchvision's `ps_roi_align`, which does
    not export to ONNX, except that past the map's edge it repeats the edge.
    """

    mixes: Tensor
    whole: Tensor

    def __init__(self, grids: Sequence[Sequence[int]], stride: int, samples: int = 2) -> None:
        """
        Args:
            grids: rows and columns of each.
            samples: bilinear samples along each side of a bin.
        """
        super().__init__()
        self.grids = [(rows, columns) for rows, columns in grids]
        self.stride = stride
        mixes = [_corner_mix(rows, columns, samples) for rows, columns in self.grids]
        self.register_buffer("mixes", torch.cat(mixes), persistent=False)
        self.register_buffer("whole", _corner_mix(1, 1, 2 * samples), persistent=False)

    def forward(self, maps: Sequence[Tensor], boxes: Tensor, values: int = VALUES) -> Pooled:
        """
        Args:
            maps: for each grid, (N, 5 * rows * columns, H, W), ordered by value, row and column.
            boxes: (N, R, 4), in pixels.
            values: 1 to pool the scores alone.
        """
        with torch.autocast(boxes.device.type, enabled=False):
            corners = self._corners(maps[0], boxes)
            bins = [rows * columns for rows, columns in self.grids]
            votes = zip(maps, self.mixes.split(bins), bins, strict=True)
            grids = torch.stack([_vote(corners, *each, values) for each in votes], dim=2)
            # S / sum(S), in a form that cannot divide by zero.
            weights = F.softplus(-grids[..., 0]).neg().softmax(dim=2)
            scores = (weights * grids[..., 0].sigmoid()).sum(dim=2)
            return Pooled(scores, (weights[..., None] * grids[..., 1:]).sum(dim=2), grids)

    def average(self, maps: Tensor, boxes: Tensor) -> Tensor:
        """(N, R, C): the mean of plain (N, C, H, W) maps over each box."""
        with torch.autocast(boxes.device.type, enabled=False):
            return _vote(self._corners(maps, boxes), maps, self.whole, 1, maps.shape[1])

    def _corners(self, maps: Tensor, boxes: Tensor) -> Tensor:
        """From -1 to 1, as `grid_sample` takes them."""
        height, width = maps.shape[2:]
        sides = zip(boxes.unbind(dim=2), (width, height) * 2, strict=True)
        return torch.stack([side / (self.stride / 2 * cells) - 1 for side, cells in sides], dim=2)


def _corner_mix(rows: int, columns: int, samples: int) -> Tensor:
    """(bins, 4, samples squared * 2): from a box's sides to the x and y of each sample."""
    inner = (torch.arange(samples) + 0.5) / samples
    row, column, y, x = torch.meshgrid(
        torch.arange(rows).float(), torch.arange(columns).float(), inner, inner, indexing="ij"
    )
    places = torch.stack([(column + x) / columns, (row + y) / rows], dim=-1)
    shares = places.view(rows * columns, 1, samples**2, 2)
    own_axis = torch.eye(2)[:, None]
    return torch.cat([(1 - shares) * own_axis, shares * own_axis], dim=1).flatten(2)


def _vote(corners: Tensor, maps: Tensor, mix: Tensor, bins: int, values: int) -> Tensor:
    """(N, R, values): the mean over a grid's bins, each read from its own maps."""
    height, width = maps.shape[2:]
    samples = int(mix.shape[2]) // 2
    places = (corners[:, None] @ mix.to(corners.dtype)).reshape(-1, corners.shape[1], samples, 2)
    by_bin = maps[:, : values * bins].reshape(-1, values, bins, height, width).transpose(1, 2)
    by_bin = by_bin.to(places.dtype, memory_format=torch.contiguous_format).flatten(0, 1)
    read = F.grid_sample(by_bin, places, padding_mode="border", align_corners=False)
    summed = read.reshape(maps.shape[0], bins, values, -1, samples).mean(dim=1)
    return summed.mean(dim=3).transpose(1, 2)
