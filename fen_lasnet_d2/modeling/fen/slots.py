"""The same number of boxes for every image, so that a batch is one tensor and exports to ONNX."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from detectron2.modeling.box_regression import Box2BoxTransform
from detectron2.structures import Boxes, Instances
from torch import Tensor
from torch.nn import functional as F
from torch.nn.utils.rnn import pad_sequence
from torchvision.ops import nms

from .matching import pick

# The score of a slot that holds no box. Runtimes differ on infinities.
ABSENT = -1e9


class BoxSlots(NamedTuple):
    boxes: Tensor  # (images, slots, 4)
    scores: Tensor  # (images, slots)

    @classmethod
    def of_proposals(cls, proposals: Sequence[Instances]) -> "BoxSlots":
        """With one empty slot more, since there may be no proposal at all."""
        boxes = pad_sequence([each.proposal_boxes.tensor for each in proposals], True)
        logits = pad_sequence([each.objectness_logits.float() for each in proposals], True, ABSENT)
        return cls(F.pad(boxes, (0, 0, 0, 1)), F.pad(logits, (0, 1), value=ABSENT))

    @classmethod
    def joined(cls, parts: Sequence["BoxSlots"]) -> "BoxSlots":
        return cls(*(torch.cat(field, dim=1) for field in zip(*parts, strict=True)))

    @property
    def present(self) -> Tensor:
        return self.scores > ABSENT

    def only(self, wanted: Tensor) -> "BoxSlots":
        return BoxSlots(self.boxes, self.scores.masked_fill(~wanted, ABSENT))

    def best(self, count: int) -> "BoxSlots":
        """Exactly `count` slots, best first."""
        scores, indices = ranked(self.scores, count)
        return BoxSlots(pick(self.boxes, indices), scores)

    def clipped(self, extents: Tensor, least_side: float = 0.0) -> "BoxSlots":
        """`extents` is (images, 2), widths and heights. Boxes with too little left are dropped."""
        boxes = torch.minimum(self.boxes.clamp(min=0), extents.repeat(1, 2)[:, None])
        sides = boxes[..., 2:] - boxes[..., :2]
        return BoxSlots(boxes, self.scores).only(sides.amin(dim=2) > least_side)

    def suppressed(self, max_iou: float) -> "BoxSlots":
        """After NMS within each image."""
        if self.boxes.is_cuda or torch.onnx.is_in_onnx_export():
            # One call, with the images set apart. On a CPU its time would grow as their square.
            apart = torch.ones_like(self.scores).cumsum(0)[..., None] * (self.boxes.max() + 1)
            apart = apart * self.boxes.new_tensor([1, 0, 1, 0])
            kept = _survivors((self.boxes + apart).reshape(-1, 4), self.scores.flatten(), max_iou)
        else:
            kept = torch.cat([_survivors(*each, max_iou) for each in zip(*self, strict=True)])
        return self.only(kept.reshape_as(self.scores))

    def split(self) -> list[tuple[Boxes, Tensor]]:
        """Each image's boxes and scores. Those present must come first, as after `best`."""
        counts = self.present.sum(dim=1).tolist()
        return [(Boxes(b[:n]), s[:n]) for b, s, n in zip(*self, counts, strict=True)]

    def to_proposals(self, sizes: Sequence[tuple[int, int]]) -> list[Instances]:
        return [
            Instances(size, proposal_boxes=boxes, objectness_logits=logits)
            for size, (boxes, logits) in zip(sizes, self.split(), strict=True)
        ]


def ranked(scores: Tensor, count: int, found: Any = None) -> tuple[Tensor, Tensor]:
    """The best `count` of each image's scores and their indices, made up with ABSENT if need be.

    `found` is a larger count that was worked out from the scores, as a tensor.
    """
    best, indices = F.pad(scores, (0, count), value=ABSENT).topk(count if found is None else found)
    return best, indices * (best > ABSENT)


def extents_of(sizes: Sequence[Sequence[int]], device: torch.device) -> Tensor:
    """Detectron2's heights and widths as (images, 2) widths and heights."""
    return torch.tensor([[w, h] for h, w in sizes]).float().to(device, non_blocking=True)


def apply_deltas(boxes: Tensor, deltas: Tensor, transform: Box2BoxTransform) -> Tensor:
    """`transform.apply_deltas` for (images, slots, 4)."""
    result: Tensor = transform.apply_deltas(deltas.flatten(0, 1), boxes.flatten(0, 1))
    return result.reshape(boxes.shape[0], -1, 4)


def _survivors(boxes: Tensor, scores: Tensor, max_iou: float) -> Tensor:
    kept = nms(boxes, scores, max_iou)
    return torch.zeros_like(scores).scatter(0, kept, torch.ones_like(scores[kept])) > 0
