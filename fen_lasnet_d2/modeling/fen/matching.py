"""What FEN's two stages share in labelling boxes and weighting their losses."""

from detectron2.structures import Boxes, Instances, pairwise_ioa
from torch import Tensor

# Over a smaller count, one image with hardly any text would swamp the steps around it.
_FEWEST_MATCHED = 16


def cared_for(truths: list[Instances]) -> list[Instances]:
    return [truth[truth.gt_classes >= 0] for truth in truths]


def on_dont_care(boxes: Boxes, truth: Instances) -> Tensor:
    """Which boxes lie mostly inside one don't-care region."""
    return (pairwise_ioa(truth.gt_boxes[truth.gt_classes < 0], boxes) > 0.5).any(dim=0)


def loss_divisor(matched: Tensor, sampled: int, over_matched: bool) -> Tensor | int:
    """The paper divides by the count of matched boxes; Detectron2, by that of sampled ones."""
    return matched.sum().clamp(min=_FEWEST_MATCHED) if over_matched else max(sampled, 1)
