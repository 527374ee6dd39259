"""The LASNet meta-architecture."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Self

import numpy as np
import torch
from detectron2.config import CfgNode, configurable
from detectron2.modeling import META_ARCH_REGISTRY, Backbone, build_backbone
from detectron2.structures import Instances
from torch import Tensor, nn

from ...errors import InputError
from ...geometry.boxes import Array, scale_boxes
from ...geometry.decoding import Candidates, decode
from ...images import Picture, Pixels
from ...inference.detections import Detections
from ...inference.search import Search, find_text
from ...inference.tiling import PADDING, SIZE_MULTIPLE, scan
from ..instances import rotated_boxes
from .ceiling import with_true_confidence
from .head import LASNetHead


@META_ARCH_REGISTRY.register()
class LASNet(nn.Module):
    """A backbone and a `LASNetHead`.

    In evaluation it sizes each image itself, with the code that `TextDetector` uses.
    """

    pixel_mean: Tensor
    pixel_std: Tensor

    @configurable
    def __init__(
        self,
        *,
        backbone: Backbone,
        head: LASNetHead,
        pixel_mean: Sequence[float],
        pixel_std: Sequence[float],
        search: Search | None = None,
        true_confidence: bool = False,
        frozen_statistics: bool = False,
    ) -> None:
        """
        Args:
            search: the sizes at which to look, and the score threshold.
            true_confidence: select by the real error, read from each input's `instances`.
            frozen_statistics: train with the norms' running statistics, as in evaluation.
        """
        super().__init__()
        self.backbone, self.head, self.frozen_statistics = backbone, head, frozen_statistics
        self.search, self.true_confidence = search or Search(), true_confidence
        self.register_buffer(
            "pixel_mean", torch.tensor(pixel_mean).view(-1, 1, 1), persistent=False
        )
        self.register_buffer("pixel_std", torch.tensor(pixel_std).view(-1, 1, 1), persistent=False)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.train()

    @classmethod
    def from_config(cls, cfg: CfgNode) -> dict[str, Any]:
        if cfg.INPUT.FORMAT != "RGB":
            raise InputError("LASNet needs INPUT.FORMAT: RGB")
        backbone = build_backbone(cfg)
        return {
            "backbone": backbone,
            "head": LASNetHead(cfg, backbone.output_shape()),
            "pixel_mean": cfg.MODEL.PIXEL_MEAN,
            "pixel_std": cfg.MODEL.PIXEL_STD,
            "search": Search(**{key.lower(): value for key, value in cfg.TEST.TEXT.items()}),
            "true_confidence": cfg.MODEL.LASNET.TRUE_CONFIDENCE,
            "frozen_statistics": cfg.MODEL.LASNET.FROZEN_STATISTICS,
        }

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        for module in self.modules() if self.frozen_statistics else ():
            if isinstance(module, nn.BatchNorm2d | nn.SyncBatchNorm):
                module.eval()
        return self

    @property
    def device(self) -> torch.device:
        return self.pixel_mean.device

    def maps(self, pixels: Tensor) -> Tensor:
        """(images, height, width, 3) RGB from 0 to 255, in multiples of 32, to the head's maps."""
        images = (pixels.permute(0, 3, 1, 2).float() - self.pixel_mean) / self.pixel_std
        return self.head.maps(self.backbone(images))

    def forward(self, batched_inputs: list[dict[str, Any]]) -> Any:
        """
        Args:
            batched_inputs: Detectron2's dicts. `image` is (3, height, width) RGB.

        Returns:
            In training, the losses. Otherwise `{"instances": Instances}` for each input, with
            `pred_boxes` (`RotatedBoxes`), `scores` and `pred_classes`.
        """
        if not self.training:
            return [{"instances": self._detect(each).to(self.device)} for each in batched_inputs]
        images = [each["image"].permute(1, 2, 0) for each in batched_inputs]
        largest = np.max([image.shape[:2] for image in images], axis=0)
        rows, columns = largest + -largest % SIZE_MULTIPLE
        batch = images[0].new_full((len(images), rows, columns, 3), PADDING, device=self.device)
        for slot, image in zip(batch, images, strict=True):
            slot[: image.shape[0], : image.shape[1]].copy_(image, non_blocking=True)
        return self.head.losses(self.maps(batch), [each["instances"] for each in batched_inputs])

    @torch.no_grad()
    def candidates(self, pixels: Pixels) -> Candidates:
        return self.head.candidates(self.maps(torch.tensor(pixels, device=self.device)[None])[0])

    def _detect(self, inputs: dict[str, Any]) -> Instances:
        image = inputs["image"].permute(1, 2, 0)
        picture = Picture(image.to("cpu", torch.uint8).numpy())

        def look(pixels: Pixels) -> tuple[Array, Array]:
            revise = None
            if self.true_confidence:
                known = inputs["instances"]
                truths = rotated_boxes(known.gt_boxes[known.gt_classes >= 0])
                factors = np.divide(pixels.shape[1::-1], picture.size)
                revise = partial(with_true_confidence, truths=scale_boxes(truths, factors))
            stride = self.head.stride
            return decode(scan(pixels, self.candidates, stride), stride, self.head.decoding, revise)

        boxes, scores = find_text(picture, look, self.search)
        size = inputs.get("width") or picture.size[0], inputs.get("height") or picture.size[1]
        boxes = scale_boxes(boxes, np.divide(size, picture.size))
        return Detections.from_boxes(boxes, scores, size).to_instances()
