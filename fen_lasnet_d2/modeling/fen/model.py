"""The FEN meta-architecture."""

from typing import Any

import torch
from detectron2.config import CfgNode, configurable
from detectron2.modeling import META_ARCH_REGISTRY, build_proposal_generator, build_roi_heads
from detectron2.structures import ImageList, Instances
from torch import Tensor, nn

from ...data.batches import Batch
from ...errors import InputError
from ...geometry.boxes import Array
from ...images import Pixels
from ...inference.looks import look_with_fen
from ..text_model import TextModel
from .roi_heads import AdaptivePSROIHeads
from .rpn import TextRPN


@META_ARCH_REGISTRY.register()
class FEN(TextModel):
    """A backbone, a proposal generator and RoI heads. Its `pred_boxes` are upright `Boxes`."""

    rotated = False
    proposal_generator: nn.Module
    roi_heads: nn.Module

    @configurable
    def __init__(
        self, *, proposal_generator: nn.Module, roi_heads: nn.Module, **shared: Any
    ) -> None:
        """`shared` are the arguments of `TextModel`."""
        super().__init__(proposal_generator=proposal_generator, roi_heads=roi_heads, **shared)

    @classmethod
    def from_config(cls, cfg: CfgNode) -> dict[str, Any]:
        shared = super().from_config(cfg)
        shapes = shared["backbone"].output_shape()
        proposer, refiner = build_proposal_generator(cfg, shapes), build_roi_heads(cfg, shapes)
        return shared | {"proposal_generator": proposer, "roi_heads": refiner}

    def dense(self, pixels: Tensor) -> dict[str, Tensor]:
        return self.features(pixels)

    def losses(self, dense: dict[str, Tensor], batch: Batch) -> dict[str, Tensor]:
        return self._stages(batch.pixels, dense, batch.sizes, batch.truths(self.device))[1]

    def outputs(self, pixels: Tensor) -> Tensor:
        """(images, slots, 5): left, top, right, bottom and score, which is 0 in an empty slot."""
        proposer, refiner = self.proposal_generator, self.roi_heads
        if not (isinstance(proposer, TextRPN) and isinstance(refiner, AdaptivePSROIHeads)):
            raise InputError("only a FEN with TextRPN and AdaptivePSROIHeads can be exported")
        features = self.features(pixels)
        levels, maps = proposer.predict(features), refiner.predict(features)
        ones = torch.ones_like(pixels[:, 0, 0, 0], dtype=torch.float32)
        extents = torch.stack([ones * pixels.shape[2], ones * pixels.shape[1]], dim=1)
        boxes, scores = refiner.refine(maps, proposer.propose(levels, extents), extents)
        return torch.cat([boxes, scores.clamp(min=0)[..., None]], dim=2)

    def host_outputs(self, pixels: Tensor) -> list[Array]:
        sizes = [pixels.shape[1:3]] * len(pixels)
        found, _ = self._stages(pixels, self.features(pixels), sizes)
        rows = (torch.cat([e.pred_boxes.tensor, e.scores[:, None]], dim=1) for e in found)
        return [each.cpu().numpy() for each in rows]

    def look(self, pixels: Pixels, inputs: dict[str, Any]) -> tuple[Array, Array]:
        return look_with_fen(self.run_one, pixels)

    def _stages(
        self,
        pixels: Tensor,
        features: dict[str, Tensor],
        sizes: list[Any],
        truths: list[Instances] | None = None,
    ) -> tuple[list[Instances], dict[str, Tensor]]:
        images = ImageList(pixels.permute(0, 3, 1, 2), sizes)
        proposals, first_losses = self.proposal_generator(images, features, truths)
        found, second_losses = self.roi_heads(images, features, proposals, truths)
        return found, first_losses | second_losses
