"""The LASNet meta-architecture."""

from functools import partial
from typing import Any

import numpy as np
from detectron2.config import CfgNode, configurable
from detectron2.modeling import META_ARCH_REGISTRY
from torch import Tensor

from ...data.batches import Batch, TargetMaker
from ...decoders.lasnet import Candidates
from ...geometry.boxes import Array, scale_boxes
from ...images import Pixels
from ...inference.looks import look_with_lasnet
from ..instances import rotated_boxes
from ..text_model import TextModel
from .ceiling import with_true_confidence
from .head import LASNetHead


@META_ARCH_REGISTRY.register()
class LASNet(TextModel):
    """A backbone and a `LASNetHead`. Its `pred_boxes` are `RotatedBoxes`."""

    rotated = True
    head: LASNetHead

    @configurable
    def __init__(self, *, head: LASNetHead, true_confidence: bool = False, **shared: Any) -> None:
        """
        Args:
            true_confidence: select by the real error, read from each input's `instances`.
            shared: the arguments of `TextModel`.
        """
        super().__init__(head=head, **shared)
        self.true_confidence = true_confidence

    @classmethod
    def from_config(cls, cfg: CfgNode) -> dict[str, Any]:
        shared = super().from_config(cfg)
        head = LASNetHead(cfg, shared["backbone"].output_shape())
        return shared | {"head": head, "true_confidence": cfg.MODEL.LASNET.TRUE_CONFIDENCE}

    def dense(self, pixels: Tensor) -> Tensor:
        return self.head.maps(self.features(pixels))

    def losses(self, dense: Tensor, batch: Batch) -> dict[str, Tensor]:
        size = batch.pixels.shape[1], batch.pixels.shape[2]
        return self.head.losses(dense, batch.targets or self.target_maker()(list(batch), size))

    def target_maker(self) -> TargetMaker:
        return self.head.make_targets

    outputs = dense

    def host_outputs(self, pixels: Tensor) -> list[Candidates]:
        return self.head.candidates(self.dense(pixels))

    def look(self, pixels: Pixels, inputs: dict[str, Any]) -> tuple[Array, Array]:
        revise, stride = None, self.head.stride
        if self.true_confidence:
            known = inputs["instances"]
            truths = rotated_boxes(known.gt_boxes[known.gt_classes >= 0])
            factors = np.divide(pixels.shape[:2], known.image_size)[::-1]
            revise = partial(with_true_confidence, truths=scale_boxes(truths, factors))
        return look_with_lasnet(self.run_one, stride, self.head.decoding, pixels, revise)
