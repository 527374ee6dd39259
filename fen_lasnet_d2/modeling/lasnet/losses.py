"""LASNet's score, geometry and confidence losses."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F

from ...decoders.lasnet import DISTANCE_UNIT, MAX_LOG_DISTANCE
from .targets import Targets

_NEGATIVES_PER_POSITIVE = 3
_FEWEST_NEGATIVES = 256
_LONGEST_ASPECT = 20
# A location that is this much less confident counts 1/e as much in the merged box.
_CONFIDENCE_STEP = 0.04


@dataclass(frozen=True)
class LASNetLoss:
    """The weights of the terms. The defaults are the paper's.

    Attributes:
        cross_entropy: of a term over the text and the hardest background; Dice alone can stall.
        angle_by_length: of the angle's error times the box's aspect, as a long box's IoU feels it.
        merged: of the geometry loss of the box that LAFS would make of each word's locations.
    """

    geometry: float = 1.0
    angle: float = 10.0
    confidence: float = 10.0
    cross_entropy: float = 0.0
    angle_by_length: float = 0.0
    merged: float = 0.0

    def __call__(self, maps: Tensor, targets: Targets) -> dict[str, Tensor]:
        """`maps` is (cells, 11)."""
        maps = maps.float()
        raw = maps.index_select(0, targets.cells)
        predicted = torch.cat(
            [DISTANCE_UNIT * raw[:, 1:5].clamp(max=MAX_LOG_DISTANCE).exp(), raw[:, 5:6]], dim=1
        )
        truth = nearest_encoding(targets.geometry, predicted[:, 4].detach())
        wanted = confidence_target(predicted.detach(), truth, targets.owners)
        inside = F.smooth_l1_loss(raw[:, 6:].sigmoid(), wanted, reduction="none").mean(dim=1)
        # Smooth L1 against zero is half the square.
        outside = maps[:, 6:].sigmoid().square().mean(dim=1) / 2
        off_text = targets.background.index_fill(0, targets.cells, 0)
        confidence = inside @ targets.weights + outside @ off_text / len(maps)
        geometry = self.geometry * self._geometry(predicted, truth)
        if self.merged:
            merged = merge_softly(predicted, truth, raw[:, 6:].sigmoid(), targets.owners)
            geometry = geometry + self.merged * self._geometry(merged, truth)
        return {
            "loss_score": self._score(maps[:, 0].contiguous(), targets),
            "loss_geometry": geometry @ targets.weights,
            "loss_confidence": self.confidence * confidence,
        }

    def _score(self, logits: Tensor, targets: Targets) -> Tensor:
        count, scores = len(targets.core), logits.sigmoid()
        core = logits.index_select(0, targets.core)
        hits = count * core.sigmoid() @ targets.core_weights
        loss = 1 - (2 * hits + 1) / (hits + scores @ targets.background + count + 1)
        if self.cross_entropy:
            wanted = min(max(_NEGATIVES_PER_POSITIVE * count, _FEWEST_NEGATIVES), len(logits))
            hardest = (F.softplus(logits) * targets.background).topk(wanted, sorted=False).values
            text = F.softplus(-core) @ targets.core_weights
            mixed = (text + _NEGATIVES_PER_POSITIVE * hardest.mean()) / (
                1 + _NEGATIVES_PER_POSITIVE
            )
            loss = loss + self.cross_entropy * mixed
        return loss

    def _geometry(self, predicted: Tensor, truth: Tensor) -> Tensor:
        def sides(distances: Tensor) -> Tensor:
            return (distances[:, :2] + distances[:, 2:4]).clamp(min=1e-3)

        def area(distances: Tensor) -> Tensor:
            # The gradient of `prod` makes the host wait, to look for zeros.
            return torch.mul(*sides(distances).unbind(dim=1))

        shared = area(torch.minimum(predicted, truth))
        union = area(predicted) + area(truth) - shared
        turn = predicted[:, 4] - truth[:, 4]
        aspect = (sides(truth).amax(dim=1) / sides(truth).amin(dim=1)).clamp(max=_LONGEST_ASPECT)
        return (
            torch.log((union + 1) / (shared + 1))
            + self.angle * (1 - turn.cos())
            + self.angle_by_length * aspect * turn.abs()
        )


def nearest_encoding(geometry: Tensor, radians: Tensor) -> Tensor:
    """The same (P, 5) boxes, with their sides renamed so that each angle is nearest `radians`."""
    quarters = torch.round((geometry[:, 4] - radians) / (math.pi / 2))[:, None]
    sides = (torch.arange(4, device=geometry.device) + quarters.long()) % 4
    return torch.cat([geometry.gather(1, sides), geometry[:, 4:] - quarters * math.pi / 2], dim=1)


def merge_softly(predicted: Tensor, truth: Tensor, confidence: Tensor, owners: Tensor) -> Tensor:
    """LAFS with a softmax for its top K: each location's box is replaced by that of its word.

    An error in a distance is one in its edge's position, so errors can be mixed across locations.
    """

    def total(values: Tensor) -> Tensor:
        return torch.zeros_like(values).index_add(0, owners, values).index_select(0, owners)

    weights = (confidence / _CONFIDENCE_STEP).exp()
    return truth + total(weights * (predicted - truth)) / total(weights)


def confidence_target(predicted: Tensor, truth: Tensor, owners: Tensor) -> Tensor:
    """1 for the smallest error of each box and component, down to 0 for the largest."""
    gap, index = (predicted - truth).abs(), owners[:, None].expand(-1, 5)
    least, most = (
        torch.zeros_like(gap).scatter_reduce(0, index, gap, how, include_self=False)[owners]
        for how in ("amin", "amax")
    )
    return 1 - (gap - least) / (most - least).clamp(min=1e-6)
