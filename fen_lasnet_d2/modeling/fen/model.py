"""The FEN meta-architecture."""

from typing import Any

import torch
from detectron2.config import CfgNode, configurable
from detectron2.modeling import META_ARCH_REGISTRY, build_proposal_generator, build_roi_heads
from detectron2.structures import ImageList, Instances
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from ...data.batches import Batch
from ...decoders import FENDecoder
from ...errors import InputError
from ..text_model import TextModel
from .roi_heads import AdaptivePSROIHeads
from .rpn import TextRPN
from .slots import BoxSlots


@META_ARCH_REGISTRY.register()
class FEN(TextModel):
    """A backbone, a proposal generator and RoI heads. Its `pred_boxes` are upright `Boxes`."""

    decoder_type = FENDecoder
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
        images = ImageList(batch.pixels.permute(0, 3, 1, 2), batch.sizes)
        truths = batch.truths(self.device)
        proposals, first = self.proposal_generator(images, dense, truths)
        return first | self.roi_heads(images, dense, proposals, truths)[1]

    def outputs(self, pixels: Tensor) -> Tensor:
        """(images, slots, values), as `FENDecoder` reads them. An empty slot's score is 0."""
        features = self.features(pixels)
        ones = torch.ones_like(pixels[:, 0, 0, 0], dtype=torch.float32)
        extents = torch.stack([ones * pixels.shape[2], ones * pixels.shape[1]], dim=1)
        proposer, refiner = self.proposal_generator, self.roi_heads
        if isinstance(proposer, TextRPN):
            proposals = proposer.propose(proposer.predict(features), extents)
        else:
            proposals = BoxSlots.of_proposals(proposer(_image_list(pixels), features)[0])
        if isinstance(refiner, AdaptivePSROIHeads):
            return refiner.detect(features, proposals, extents)
        images = _image_list(pixels)
        found, _ = refiner(images, features, proposals.to_proposals(images.image_sizes))
        return pad_sequence([self._rows(each) for each in found], batch_first=True)

    def _rows(self, found: Instances) -> Tensor:
        count = self.decoder.class_channels
        classes = found.pred_classes[:, None] == torch.arange(count, device=self.device)
        return torch.cat([found.pred_boxes.tensor, found.scores[:, None], classes], dim=1)


def _image_list(pixels: Tensor) -> ImageList:
    """For a stock stage in place of ours. Those loop over images, which a graph cannot."""
    if torch.onnx.is_in_onnx_export():
        raise InputError("only a FEN with TextRPN and AdaptivePSROIHeads can be exported")
    return ImageList(pixels.permute(0, 3, 1, 2), [tuple(pixels.shape[1:3])] * len(pixels))
