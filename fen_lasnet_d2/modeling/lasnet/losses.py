"""LASNet's score, geometry and confidence losses."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F

from ...decoders.channels import DISTANCE_UNIT, MAX_LOG_DISTANCE
from ...decoders.lafs import FARTHEST_REACH, LEFT, RIGHT
from .targets import SizeTargets, Targets

_NEGATIVES_PER_POSITIVE = 3
_FEWEST_NEGATIVES = 256
_LONGEST_ASPECT = 20
# A location that is this much less confident counts 1/e as much in the merged box.
_CONFIDENCE_STEP = 0.04
# Missing text in the map of sizes loses it for good; a false alarm only costs time.
_MISSED_TEXT = 3


@dataclass(frozen=True)
class LASNetLoss:
    """The weights of the terms. The defaults are the paper's.

    Attributes:
        cross_entropy: of a term over the text and the hardest background; Dice alone can stall.
        angle_by_length: of the angle's error times the box's aspect, as a long box's IoU feels it.
        merged: of the geometry loss of the box that LAFS would make of each word's locations.
        ends: of that box's error at both ends, in heights. IoU hardly feels a lost minus sign.
        reach: that of `Merging`, for that box.
        off_text: of the confidence's loss away from text, where it is never read.
        axis, direction, size: of the maps that two levels share.
    """

    geometry: float = 1.0
    angle: float = 10.0
    confidence: float = 10.0
    cross_entropy: float = 0.0
    angle_by_length: float = 0.0
    merged: float = 0.0
    ends: float = 0.0
    reach: float = 0.0
    off_text: float = 1.0
    axis: float = 0.5
    direction: float = 0.5
    size: float = 1.0

    def __call__(self, maps: Tensor, targets: Targets) -> dict[str, Tensor]:
        """`maps` is one level's (cells, 11)."""
        raw, truth = maps.index_select(0, targets.cells).float(), targets.geometry
        distances = DISTANCE_UNIT * raw[:, 1:5].clamp(max=MAX_LOG_DISTANCE).exp()
        predicted, confidence = nearest_encoding(
            torch.cat([distances, raw[:, 5:6]], dim=1), raw[:, 6:].sigmoid(), truth[:, 4]
        )
        wanted = confidence_target(predicted.detach(), truth, targets.owners)
        doubt = F.smooth_l1_loss(confidence, wanted, reduction="none").mean(dim=1) @ targets.weights
        if self.off_text:
            # Smooth L1 against zero is half the square.
            outside = maps[:, 6:].float().sigmoid().square().mean(dim=1) / 2
            off_text = targets.background.sign().index_fill(0, targets.cells, 0)
            doubt = doubt + self.off_text * outside @ off_text / len(maps)
        geometry = self.geometry * self._geometry(predicted, targets)
        if self.merged:
            merged = merge_softly(predicted, truth, confidence, targets.owners, self.reach)
            errors = (merged - truth)[:, [RIGHT, LEFT]].abs() / _sides(truth)[:, :1]
            # Where a line might as well end at another word, the error is large and says little.
            ends = torch.log1p(2 * errors).sum(dim=1) / 2
            geometry = geometry + self.merged * self._geometry(merged, targets) + self.ends * ends
        return {
            "loss_score": self._score(maps[:, 0].float(), targets),
            "loss_geometry": geometry @ targets.weights,
            "loss_confidence": self.confidence * doubt,
        }

    def of_heading(self, maps: Tensor, targets: Targets) -> dict[str, Tensor]:
        """`maps` is (cells, 4)."""
        axis, way = maps.index_select(0, targets.cells).float().split(2, dim=1)
        radians, weights = targets.geometry[:, 4], targets.weights * targets.directed
        doubled, unit = (torch.stack([a.cos(), a.sin()], dim=1) for a in (2 * radians, radians))
        # Upside-down text is rare. It counts five times, or "upright" would always be good enough.
        # Only near level: on a slant both ways are as common, and a weight would be a bias.
        backward = F.softplus(-(way * unit).sum(dim=1)) * (3 - 2 * unit[:, 0] ** 9)
        return {
            "loss_axis": self.axis * (axis - doubled).square().sum(dim=1) @ weights,
            "loss_direction": self.direction * backward @ weights,
        }

    def of_size(self, maps: Tensor, targets: SizeTargets) -> dict[str, Tensor]:
        """`maps` is (cells, 2)."""
        logits, log_heights = maps.index_select(0, targets.cells).float().unbind(dim=1)
        background = targets.known.index_fill(0, targets.cells, 0)
        # Small text has few cells, and is what this map is for.
        weights = (-targets.log_heights).exp().clamp(max=3)
        presence = F.softplus(maps[:, 0].float()) @ background
        presence = presence + _MISSED_TEXT * F.softplus(-logits) @ weights
        height = F.smooth_l1_loss(log_heights, targets.log_heights, reduction="none", beta=0.1)
        loss = (presence + height @ weights) / (weights.sum() + _FEWEST_NEGATIVES)
        return {"loss_size": self.size * loss}

    def of_classes(self, maps: Tensor, targets: Targets) -> Tensor:
        """`maps` is (cells, classes)."""
        logits = maps.index_select(0, targets.cells).float()
        return F.cross_entropy(logits, targets.classes, reduction="none") @ targets.weights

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

    def _geometry(self, predicted: Tensor, targets: Targets) -> Tensor:
        def area(distances: Tensor) -> Tensor:
            # The gradient of `prod` makes the host wait, to look for zeros.
            return torch.mul(*_sides(distances).unbind(dim=1))

        truth = targets.geometry
        shared = area(torch.minimum(predicted, truth))
        union = area(predicted) + area(truth) - shared
        turn = predicted[:, 4] - truth[:, 4]
        return (
            torch.log((union + 1) / (shared + 1))
            + self.angle * (1 - turn.cos())
            + self.angle_by_length * targets.aspects.clamp(max=_LONGEST_ASPECT) * turn.abs()
        )


def _sides(distances: Tensor) -> Tensor:
    """(P, 2): height and length."""
    return (distances[:, :2] + distances[:, 2:4]).clamp(min=1e-3)


def nearest_encoding(
    geometry: Tensor, confidence: Tensor, radians: Tensor
) -> tuple[Tensor, Tensor]:
    """The same (P, 5) boxes, with their sides renamed so that each angle is nearest `radians`."""
    quarters = torch.round((geometry[:, 4].detach() - radians) / (math.pi / 2))[:, None]
    sides = (torch.arange(4, device=geometry.device) + quarters.long()) % 4
    return (
        torch.cat([geometry.gather(1, sides), geometry[:, 4:] - quarters * math.pi / 2], dim=1),
        torch.cat([confidence.gather(1, sides), confidence[:, 4:]], dim=1),
    )


def merge_softly(
    predicted: Tensor, truth: Tensor, confidence: Tensor, owners: Tensor, reach: float = 0.0
) -> Tensor:
    """LAFS with a softmax for its top K: each location's box is replaced by that of its word.

    An error in a distance is one in its edge's position, so errors can be mixed across locations.
    """

    def total(values: Tensor) -> Tensor:
        return torch.zeros_like(values).index_add(0, owners, values).index_select(0, owners)

    logits = confidence / _CONFIDENCE_STEP
    if reach:
        away = truth[:, :4] / (reach * _sides(truth).amin(dim=1, keepdim=True))
        logits = logits - F.pad(away.clamp(max=FARTHEST_REACH), (0, 1))
    weights = logits.exp()
    return truth + total(weights * (predicted - truth)) / total(weights)


def confidence_target(predicted: Tensor, truth: Tensor, owners: Tensor) -> Tensor:
    """1 for the smallest error of each box and component, down to 0 for the largest."""
    gap, index = (predicted - truth).abs(), owners[:, None].expand(-1, 5)
    least, most = (
        torch.zeros_like(gap).scatter_reduce(0, index, gap, how, include_self=False)[owners]
        for how in ("amin", "amax")
    )
    return 1 - (gap - least) / (most - least).clamp(min=1e-6)
