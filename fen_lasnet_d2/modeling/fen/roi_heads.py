"""FEN's second stage: positives mining, adaptive pooling, and half regions."""

from collections.abc import Sequence
from typing import Any

import torch
from detectron2.config import CfgNode, configurable
from detectron2.layers import ShapeSpec
from detectron2.modeling import ROI_HEADS_REGISTRY, ROIHeads
from detectron2.modeling.box_regression import Box2BoxTransform
from detectron2.structures import Boxes, ImageList, Instances
from detectron2.utils.events import get_event_storage
from torch import Tensor, nn
from torch.nn import functional as F
from torchvision.ops import nms

from ..layers import conv_block, predictor
from ..text_model import arguments_of
from .matching import cared_for, loss_divisor, on_dont_care
from .pooler import VALUES, AdaptivePSROIPooler, Pooled

# Left, right, top and bottom, in fractions of a box.
_HALVES = ((0, 0, 0.5, 1), (0.5, 0, 1, 1), (0, 0, 1, 0.5), (0, 0.5, 1, 1))


def parts_of(boxes: Tensor, fractions: Sequence[Sequence[float]]) -> Tensor:
    """(R, 4) boxes to (R * len(fractions), 4): each one's parts, given in fractions of it."""
    corner, size = boxes[:, None, :2].repeat(1, 1, 2), (boxes[:, 2:] - boxes[:, :2]).repeat(1, 2)
    return (corner + size[:, None] * boxes.new_tensor(fractions).view(-1, 4)).flatten(0, 1)


@ROI_HEADS_REGISTRY.register()
class AdaptivePSROIHeads(ROIHeads):
    """Finds one class, text. A truth whose class is -1 is a don't-care region."""

    @configurable
    def __init__(
        self,
        *,
        input_shape: dict[str, ShapeSpec],
        channels: int,
        grids: Sequence[Sequence[int]] = ((3, 3), (7, 7), (3, 8), (3, 11)),
        mined_proposals: int = 50,
        mining_scales: Sequence[float] = (0.7, 1.3),
        half_region_weight: float = 0.25,
        grid_loss_weight: float = 0.0,
        loss_over_matched: bool = True,
        norm: str = "",
        score_threshold: float = 0.05,
        nms_threshold: float = 0.3,
        **stock: Any,
    ) -> None:
        """
        Args:
            input_shape: the one map to pool from.
            mined_proposals: training adds this many of the best proposals at each mining scale.
            half_region_weight: the share of a test box's score that comes from its four halves.
            grid_loss_weight: of a loss on each grid's own output, beside that on the fused one.
        """
        super().__init__(**stock | {"num_classes": 1})
        ((self.in_feature, shape),) = input_shape.items()
        self.reduce = conv_block(shape.channels, channels, 1, norm)
        # Text-characteristic filters: 1x1 for a square grid, 1x3 for 3x8, 1x5 for 3x11.
        self.maps = nn.ModuleList(
            predictor(channels, VALUES * rows * columns, (1, max(2 * (columns // rows) - 1, 1)))
            for rows, columns in grids
        )
        self.pooler = AdaptivePSROIPooler(grids, shape.stride)
        self.transform = Box2BoxTransform(weights=(10.0, 10.0, 5.0, 5.0))
        self.mined_proposals, self.mining_scales = mined_proposals, mining_scales
        self.half_region_weight, self.grid_loss_weight = half_region_weight, grid_loss_weight
        self.loss_over_matched = loss_over_matched
        self.score_threshold, self.nms_threshold = score_threshold, nms_threshold

    @classmethod
    def from_config(cls, cfg: CfgNode, input_shape: dict[str, ShapeSpec]) -> dict[str, Any]:
        stock = cfg.MODEL.ROI_HEADS
        return {
            **super().from_config(cfg),
            **arguments_of(cfg.MODEL.FEN.ROI),
            "input_shape": {name: input_shape[name] for name in stock.IN_FEATURES},
            "loss_over_matched": cfg.MODEL.FEN.LOSS_OVER_MATCHED,
            "norm": cfg.MODEL.FEN.NORM,
            "score_threshold": stock.SCORE_THRESH_TEST,
            "nms_threshold": stock.NMS_THRESH_TEST,
        }

    def forward(
        self,
        images: ImageList,
        features: dict[str, Tensor],
        proposals: list[Instances],
        targets: list[Instances] | None = None,
    ) -> tuple[list[Instances], dict[str, Tensor]]:
        reduced = self.reduce(features[self.in_feature])
        maps = [layer(reduced) for layer in self.maps]
        if not self.training:
            images_maps = ([each[i : i + 1] for each in maps] for i in range(len(proposals)))
            return list(map(self._detect, images_maps, proposals)), {}
        assert targets is not None
        mined = [self.mine(each) for each in proposals]
        samples = [
            each[(each.gt_classes == 0) | ~on_dont_care(each.proposal_boxes, truth)]
            for each, truth in zip(
                self.label_and_sample_proposals(mined, cared_for(targets)), targets, strict=True
            )
        ]
        return samples, self._losses(
            self.pooler(maps, [s.proposal_boxes for s in samples]), samples
        )

    def mine(self, proposals: Instances) -> Instances:
        """Add the best proposals again, scaled about their centres."""
        best = proposals[
            proposals.objectness_logits.argsort(descending=True)[: self.mined_proposals]
        ]
        fractions = [[(1 - scale) / 2] * 2 + [(1 + scale) / 2] * 2 for scale in self.mining_scales]
        boxes = Boxes(parts_of(best.proposal_boxes.tensor, fractions))
        boxes.clip(proposals.image_size)
        logits = best.objectness_logits.repeat_interleave(len(fractions))
        added = Instances(proposals.image_size, proposal_boxes=boxes, objectness_logits=logits)
        return Instances.cat([proposals, added])

    def _losses(self, pooled: Pooled, samples: list[Instances]) -> dict[str, Tensor]:
        text = torch.cat([each.gt_classes for each in samples]) == 0
        get_event_storage().put_scalar(
            "roi_head/positives_per_negative", text.sum() / (~text).sum().clamp(min=1)
        )
        boxes = Boxes.cat([each.proposal_boxes for each in samples]).tensor
        # An image with no text has no matched boxes, and no row of it is used.
        truths = Boxes.cat(
            [each.gt_boxes if each.has("gt_boxes") else each.proposal_boxes for each in samples]
        )
        wanted = self.transform.get_deltas(boxes[text], truths.tensor[text])
        divisor = loss_divisor(text, len(text), self.loss_over_matched)

        def both(logits: Tensor, deltas: Tensor) -> Tensor:
            classes = F.binary_cross_entropy_with_logits(logits, text.float(), reduction="sum")
            return torch.stack([classes, F.smooth_l1_loss(deltas[text], wanted, reduction="sum")])

        total = both(pooled.scores.logit(eps=1e-6), pooled.deltas)
        for grid in pooled.grids.unbind(dim=1) if self.grid_loss_weight else ():
            total = total + self.grid_loss_weight * both(grid[:, 0], grid[:, 1:]) / len(self.maps)
        return {"loss_cls": total[0] / divisor, "loss_box_reg": total[1] / divisor}

    def _detect(self, maps: list[Tensor], proposals: Instances) -> Instances:
        scores, deltas, _ = self.pooler(maps, [proposals.proposal_boxes])
        boxes = Boxes(self.transform.apply_deltas(deltas, proposals.proposal_boxes.tensor))
        boxes.clip(proposals.image_size)
        classes = torch.zeros_like(scores, dtype=torch.int64)
        found = Instances(
            proposals.image_size, pred_boxes=boxes, scores=scores, pred_classes=classes
        )
        found = found[(scores > self.score_threshold) & boxes.nonempty()]
        if self.half_region_weight:
            # The halves only vouch for their box, so half a word is never reported.
            halves = self.pooler(maps, [Boxes(parts_of(found.pred_boxes.tensor, _HALVES))]).scores
            found.scores = found.scores.lerp(
                halves.view(-1, 4).mean(dim=1), self.half_region_weight
            )
        return found[nms(found.pred_boxes.tensor, found.scores, self.nms_threshold)]
