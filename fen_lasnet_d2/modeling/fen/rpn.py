"""Detectron2's RPN, with don't-care regions and FEN's loss, and no loop over a batch's images."""

from collections.abc import Sequence
from typing import Any

import torch
from detectron2.config import CfgNode, configurable
from detectron2.layers import ShapeSpec
from detectron2.modeling import PROPOSAL_GENERATOR_REGISTRY
from detectron2.modeling.proposal_generator import RPN
from detectron2.structures import Boxes, ImageList, Instances
from torch import Tensor

from .matching import loss_divisor, match, pick, sample
from .slots import BoxSlots, apply_deltas, extents_of, ranked

# For each level: (A, 4) anchors, (images, A) logits and (images, A, 4) deltas.
Levels = tuple[list[Tensor], list[Tensor], list[Tensor]]
# NMS takes time by the square of this.
_MOST_LIKELY = 16384


@PROPOSAL_GENERATOR_REGISTRY.register()
class TextRPN(RPN):
    @configurable
    def __init__(
        self, *, loss_over_matched: bool = True, keep_likely_proposals: bool = True, **stock: Any
    ) -> None:
        """
        Args:
            keep_likely_proposals: in testing, also keep those past the counts that are likelier
                text than not, so that a crowded page loses no words.
        """
        super().__init__(**stock)
        self.loss_over_matched, self.keep_likely = loss_over_matched, keep_likely_proposals
        # Text is rare. From even odds, the first steps would only learn that.
        torch.nn.init.constant_(self.rpn_head.objectness_logits.bias, -3)

    @classmethod
    def from_config(cls, cfg: CfgNode, input_shape: dict[str, ShapeSpec]) -> dict[str, Any]:
        stock = super().from_config(cfg, input_shape)
        return stock | {
            "loss_over_matched": cfg.MODEL.FEN.LOSS_OVER_MATCHED,
            "keep_likely_proposals": cfg.MODEL.FEN.KEEP_LIKELY_PROPOSALS,
        }

    def forward(
        self,
        images: ImageList,
        features: dict[str, Tensor],
        gt_instances: Sequence[Instances] | None = None,
    ) -> tuple[list[Instances], dict[str, Tensor]]:
        levels, sizes = self.predict(features), images.image_sizes
        losses = self._losses(levels, gt_instances) if self.training and gt_instances else {}
        best = self.propose(levels, extents_of(sizes, levels[1][0].device))
        return best.to_proposals(sizes), losses

    def predict(self, features: dict[str, Tensor]) -> Levels:
        maps = [features[name] for name in self.in_features]
        logits, deltas = self.rpn_head(maps)
        # bfloat16 is too coarse to rank anchors or place boxes.
        return (
            [each.tensor for each in self.anchor_generator(maps)],
            [each.permute(0, 2, 3, 1).flatten(1).float() for each in logits],
            [each.permute(0, 2, 3, 1).reshape(each.shape[0], -1, 4).float() for each in deltas],
        )

    @torch.no_grad()
    def propose(self, levels: Levels, extents: Tensor) -> BoxSlots:
        kept = []
        for anchors, logits, deltas in zip(*levels, strict=True):
            scores, best = self._ranked(logits, self.pre_nms_topk)
            boxes = apply_deltas(anchors[best], pick(deltas, best), self.box2box_transform)
            inside = BoxSlots(boxes, scores).clipped(extents, self.min_box_size)
            kept.append(inside.suppressed(self.nms_thresh))
        boxes, scores = BoxSlots.joined(kept)
        scores, best = self._ranked(scores, self.post_nms_topk)
        return BoxSlots(pick(boxes, best), scores)

    def _ranked(self, logits: Tensor, counts: dict[bool, int]) -> tuple[Tensor, Tensor]:
        count = counts[self.training]
        if self.training or not self.keep_likely:
            return ranked(logits, count)
        likely = (logits > 0).sum(dim=1).max()
        return ranked(logits, count, likely.clamp(count, max(count, _MOST_LIKELY)))

    def _losses(self, levels: Levels, truths: Sequence[Instances]) -> dict[str, Tensor]:
        anchors, logits, deltas = torch.cat(levels[0]), *(torch.cat(e, dim=1) for e in levels[1:])
        matches = match(anchors, truths, self.anchor_matcher)
        chosen, labels = sample(matches.labels, self.batch_size_per_image, self.positive_fraction)
        # Detectron2 sees the batch's samples as one image.
        stock = self.losses(
            [Boxes(anchors[chosen.flatten()])],
            [logits.gather(1, chosen).view(1, -1)],
            [labels.flatten()],
            [pick(deltas, chosen).view(1, -1, 4)],
            [pick(matches.truths, chosen).view(-1, 4)],
        )
        scale = self.batch_size_per_image / loss_divisor(labels, self.loss_over_matched)
        return {name: scale * loss for name, loss in stock.items()}
