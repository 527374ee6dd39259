"""Labelling and sampling boxes for FEN's two stages, for a whole batch at once."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from detectron2.modeling.matcher import Matcher
from detectron2.structures import Instances
from torch import Tensor

TEXT, BACKGROUND, UNUSED = 1, 0, -1
# Over a smaller count, one image with hardly any text would swamp the steps around it.
_FEWEST_MATCHED = 16


class Matches(NamedTuple):
    labels: Tensor  # (images, boxes): TEXT, BACKGROUND or UNUSED
    truths: Tensor  # (images, boxes, 4): the true box that each overlaps most
    classes: Tensor  # (images, boxes): that box's


def match(boxes: Tensor, truths: Sequence[Instances], matcher: Matcher) -> Matches:
    """Label by `matcher`'s thresholds. Background inside a don't-care region is unused.

    Args:
        boxes: (images, boxes, 4), or (boxes, 4) if all images share them.
    """
    # One empty box more, so that there is always a truth to point at.
    true = torch.cat([*(each.gt_boxes.tensor for each in truths), boxes.new_zeros(1, 4)])
    classes = torch.cat([*(each.gt_classes for each in truths), boxes.new_zeros(1).long()])
    images = [number for number, each in enumerate(truths) for _ in range(len(each))]
    image = torch.tensor([*images, 0]).to(boxes.device, non_blocking=True)

    # Each row is a truth, and each column a box of its image.
    left, top, right, bottom = (boxes if boxes.ndim == 2 else boxes[image]).movedim(-1, 0)
    true_left, true_top, true_right, true_bottom = true.T[..., None]
    across = torch.minimum(right, true_right).sub_(torch.maximum(left, true_left)).relu_()
    shared = torch.minimum(bottom, true_bottom).sub_(torch.maximum(top, true_top)).relu_() * across
    areas = (right - left) * (bottom - top)
    union = areas + (true_right - true_left) * (true_bottom - true_top) - shared
    cared = (classes >= 0)[:, None]
    iou = (shared / union.clamp_(min=1e-6)).mul_(cared)

    def most(values: Tensor) -> Tensor:
        result = values.new_zeros(len(truths), values.shape[1])
        return result.scatter_reduce_(0, image[:, None].expand_as(values), values, "amax")

    best = most(iou)
    labels = torch.full_like(best, matcher.labels[0], dtype=torch.int64)
    for least, label in zip(matcher.thresholds[1:-1], matcher.labels[1:], strict=True):
        labels.masked_fill_(best >= least, label)
    if matcher.allow_low_quality_matches:
        closest = iou >= iou.amax(dim=1, keepdim=True).clamp(min=1e-6)
        labels.masked_fill_(most(closest.float()) > 0, TEXT)
    hidden = most(shared.mul_(~cared)) > areas_of(boxes) / 2
    labels.masked_fill_(hidden & (labels == BACKGROUND), UNUSED)
    rows = torch.arange(len(true), dtype=iou.dtype, device=iou.device)[:, None]
    nearest = most((iou == best[image]) * rows).long()
    return Matches(labels, true[nearest], classes[nearest])


def areas_of(boxes: Tensor) -> Tensor:
    return (boxes[..., 2] - boxes[..., 0]) * (boxes[..., 3] - boxes[..., 1])


def sample(labels: Tensor, count: int, text_share: float) -> tuple[Tensor, Tensor]:
    """For each image, `count` random indices and their labels: UNUSED where boxes run out."""
    count = min(count, labels.shape[1])
    keys = torch.rand(labels.shape, device=labels.device)
    text = torch.where(labels == TEXT, keys + 2, -1).topk(int(count * text_share), sorted=False)
    keys = torch.where(labels == BACKGROUND, keys, -1)
    keys, chosen = keys.scatter_reduce(1, text.indices, text.values, "amax").topk(count)
    return chosen, labels.gather(1, chosen).masked_fill(keys < 0, UNUSED)


def pick(boxes: Tensor, indices: Tensor) -> Tensor:
    """Each image's rows of (images, boxes, values), by (images, count) indices."""
    return boxes.gather(1, indices[..., None].expand(-1, -1, boxes.shape[2]))


def loss_divisor(labels: Tensor, over_matched: bool) -> Tensor:
    """The paper divides by the count of matched boxes; Detectron2, by that of sampled ones."""
    if over_matched:
        return (labels == TEXT).sum().clamp(min=_FEWEST_MATCHED)
    return (labels != UNUSED).sum().clamp(min=1)
