"""The FEN meta-architecture."""

from typing import Any

import torch
from detectron2.config import CfgNode, configurable
from detectron2.modeling import META_ARCH_REGISTRY, build_proposal_generator, build_roi_heads
from detectron2.structures import ImageList, Instances
from torch import Tensor, nn

from ...data.batches import Batch
from ...geometry.boxes import Array
from ...images import Pixels
from ...inference.tiling import pad
from ..instances import rotated_boxes
from ..text_model import TextModel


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

    def look(self, pixels: Pixels, inputs: dict[str, Any]) -> tuple[Array, Array]:
        padded = torch.tensor(pad(pixels), device=self.device)[None]
        (found,), _ = self._stages(padded, self.features(padded), [pixels.shape[:2]])
        return rotated_boxes(found.pred_boxes), found.scores.cpu().numpy()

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
