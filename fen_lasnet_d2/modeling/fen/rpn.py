"""Detectron2's RPN, taught about don't-care regions and FEN's loss."""

from typing import Any

import torch
from detectron2.config import CfgNode, configurable
from detectron2.layers import ShapeSpec
from detectron2.modeling import PROPOSAL_GENERATOR_REGISTRY
from detectron2.modeling.proposal_generator import RPN
from detectron2.structures import Boxes, Instances
from torch import Tensor

from .matching import cared_for, loss_divisor, on_dont_care


@PROPOSAL_GENERATOR_REGISTRY.register()
class TextRPN(RPN):
    @configurable
    def __init__(self, *, loss_over_matched: bool = True, **stock: Any) -> None:
        super().__init__(**stock)
        self.loss_over_matched = loss_over_matched
        # Text is rare. From even odds, the first steps would only learn that.
        torch.nn.init.constant_(self.rpn_head.objectness_logits.bias, -3)
        self.rpn_head.register_forward_hook(_as_float32)

    @classmethod
    def from_config(cls, cfg: CfgNode, input_shape: dict[str, ShapeSpec]) -> dict[str, Any]:
        stock = super().from_config(cfg, input_shape)
        return stock | {"loss_over_matched": cfg.MODEL.FEN.LOSS_OVER_MATCHED}

    def label_and_sample_anchors(
        self, anchors: list[Boxes], gt_instances: list[Instances]
    ) -> tuple[list[Tensor], list[Tensor]]:
        labels, boxes = super().label_and_sample_anchors(anchors, cared_for(gt_instances))
        every = Boxes.cat(anchors)
        for own, truth in zip(labels, gt_instances, strict=True):
            (background,) = torch.nonzero(own == 0, as_tuple=True)
            own[background[on_dont_care(every[background], truth)]] = -1
        return labels, boxes

    def losses(
        self, anchors: list[Boxes], logits: list[Tensor], labels: list[Tensor], *boxes: list[Tensor]
    ) -> dict[str, Tensor]:
        sampled = self.batch_size_per_image * len(labels)
        scale = sampled / loss_divisor(torch.stack(labels) == 1, sampled, self.loss_over_matched)
        stock = super().losses(anchors, logits, labels, *boxes)
        return {name: scale * loss for name, loss in stock.items()}


def _as_float32(_head: object, _inputs: object, outputs: tuple[list[Tensor], ...]) -> Any:
    """bfloat16 is too coarse to rank anchors or place boxes."""
    return tuple([level.float() for level in levels] for levels in outputs)
