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

    places: Tensor

    def __init__(self, grids: Sequence[Sequence[int]], stride: int, samples: int = 2) -> None:
        """
        Args:
            grids: rows and columns of each.
            samples: bilinear samples along each side of a bin.
        """
        super().__init__()
        self.grids = [(rows, columns) for rows, columns in grids]
        self.stride = stride
        places = [_sample_places(rows, columns, samples) for rows, columns in self.grids]
        self.register_buffer("places", torch.cat(places), persistent=False)

    def forward(self, maps: Sequence[Tensor], boxes: Tensor, values: int = VALUES) -> Pooled:
        """
        Args:
            maps: for each grid, (N, 5 * rows * columns, H, W), ordered by value, row and column.
            boxes: (N, R, 4), in pixels.
            values: 1 to pool the scores alone.
        """
        with torch.autocast(boxes.device.type, enabled=False):
            height, width = maps[0].shape[2:]
            half = self.stride / 2
            scaled = torch.stack(
                [boxes[..., 0::2] / (half * width), boxes[..., 1::2] / (half * height)], dim=3
            )
            corners = scaled[:, None, :, None] - 1  # (N, 1, R, 1, corner, x and y)
            bins = [rows * columns for rows, columns in self.grids]
            votes = zip(maps, self.places.split(bins), bins, strict=True)
            grids = torch.stack([_vote(corners, *each, values) for each in votes], dim=2)
            # S / sum(S), in a form that cannot divide by zero.
            weights = F.softplus(-grids[..., 0]).neg().softmax(dim=2)
            scores = (weights * grids[..., 0].sigmoid()).sum(dim=2)
            return Pooled(scores, (weights[..., None] * grids[..., 1:]).sum(dim=2), grids)


def _sample_places(rows: int, columns: int, samples: int) -> Tensor:
    """(bins, samples squared, 2): where each sample lies in a box, from 0 to 1."""
    inner = (torch.arange(samples) + 0.5) / samples
    row, column, y, x = torch.meshgrid(
        torch.arange(rows).float(), torch.arange(columns).float(), inner, inner, indexing="ij"
    )
    places = torch.stack([(column + x) / columns, (row + y) / rows], dim=-1)
    return places.view(rows * columns, samples**2, 2)


def _vote(corners: Tensor, maps: Tensor, inner: Tensor, bins: int, values: int) -> Tensor:
    """(N, R, values): the mean over a grid's bins, each read from its own maps."""
    height, width = maps.shape[2:]
    first, last = corners[..., 0, :], corners[..., 1, :]
    places = (first + inner[:, None] * (last - first)).flatten(0, 1)
    by_bin = maps[:, : values * bins].reshape(-1, values, bins, height, width).transpose(1, 2)
    by_bin = by_bin.to(places.dtype, memory_format=torch.contiguous_format).flatten(0, 1)
    read = F.grid_sample(by_bin, places, padding_mode="border", align_corners=False)
    summed = read.reshape(maps.shape[0], bins, values, -1, inner.shape[1]).mean(dim=1)
    return summed.mean(dim=3).transpose(1, 2)
