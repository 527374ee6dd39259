"""What every meta-architecture shares: batching, and sizing images as `TextDetector` does."""

from collections.abc import Callable, Sequence
from dataclasses import fields, is_dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import torch
from detectron2.config import CfgNode
from detectron2.modeling import Backbone, build_backbone
from detectron2.structures import Instances
from torch import Tensor, nn

from ..data.batches import Batch, TargetMaker
from ..decoders import Candidates, Decoder
from ..errors import InputError
from ..images import Picture, Pixels
from ..inference.search import find_text
from ..zoo.settings import SearchSettings

# A page has far more words than Detectron2's default, so only another value is a cap.
_STOCK_CAP = 100


def arguments_of(node: CfgNode) -> dict[str, Any]:
    """A config node's keys as keyword arguments."""
    return {key.lower(): value for key, value in node.items()}


def keys_of(settings: Any, node: str = "") -> dict[str, Any]:
    """A dataclass's own fields as config keys, under `node` if it is given."""
    values = {field.name.upper(): getattr(settings, field.name) for field in fields(settings)}
    return {f"{node}.{k}" if node else k: v for k, v in values.items() if not is_dataclass(v)}


class TextModel(nn.Module):
    """A subclass gives `dense`, `losses` and `outputs`, and names its decoder."""

    decoder_type: ClassVar[type[Decoder]]
    # Whether it learns from `RotatedBoxes` and gives them, rather than `Boxes`.
    rotated: ClassVar[bool] = False
    pixel_mean: Tensor
    pixel_std: Tensor
    _compiled: Callable[[Tensor], Any] | None = None

    def __init__(
        self,
        *,
        backbone: Backbone,
        pixel_mean: Sequence[float],
        pixel_std: Sequence[float],
        search: SearchSettings | None = None,
        classes: Sequence[str] = (),
        upright_boxes: bool = False,
        most_detections: int | None = None,
        frozen_statistics: bool = False,
        **parts: nn.Module,
    ) -> None:
        """
        Args:
            search: the sizes at which a picture is searched, and the score threshold.
            classes: the names of the kinds of text, if it tells several apart.
            upright_boxes: give `Boxes` even if it is `rotated`, as `COCOEvaluator` needs.
            most_detections: give only this many for an image, the best.
            frozen_statistics: train with the norms' running statistics, as in evaluation.
            parts: the subclass's modules, which become attributes.
        """
        super().__init__()
        self.backbone = backbone
        for name, part in parts.items():
            self.add_module(name, part)
        self.search, self.frozen_statistics = search or SearchSettings(), frozen_statistics
        self.classes, self.upright_boxes = tuple(classes), upright_boxes
        self.most_detections = most_detections
        for name, values in (("pixel_mean", pixel_mean), ("pixel_std", pixel_std)):
            self.register_buffer(name, torch.tensor(values).view(-1, 1, 1), persistent=False)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.train()

    @classmethod
    def from_config(cls, cfg: CfgNode) -> dict[str, Any]:
        if cfg.INPUT.FORMAT != "RGB":
            raise InputError(f"{cls.__name__} needs INPUT.FORMAT: RGB")
        most = cfg.TEST.DETECTIONS_PER_IMAGE
        search = SearchSettings(**arguments_of(cfg.TEST.TEXT))
        if short_side := cfg.INPUT.MIN_SIZE_TEST:
            search = replace(search, short_sides=(short_side,), long_side=cfg.INPUT.MAX_SIZE_TEST)
        return {
            "backbone": build_backbone(cfg),
            "pixel_mean": cfg.MODEL.PIXEL_MEAN,
            "pixel_std": cfg.MODEL.PIXEL_STD,
            "search": search,
            "classes": cfg.MODEL.CLASSES,
            "upright_boxes": cfg.MODEL.UPRIGHT_BOXES,
            "most_detections": most if most >= 0 and most != _STOCK_CAP else None,
            "frozen_statistics": cfg.MODEL.FROZEN_STATISTICS,
        }

    @property
    def decoder(self) -> Decoder:
        return self.decoder_type(classes=self.classes)

    @classmethod
    def decoder_keys(cls, decoder: Any) -> dict[str, Any]:
        """The config keys, with their values, that give a model this decoder."""
        return {"MODEL.CLASSES": decoder.classes}

    def decoder_for(self, inputs: dict[str, Any]) -> Decoder:
        return self.decoder

    @property
    def device(self) -> torch.device:
        return self.pixel_mean.device

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        for module in self.modules() if self.frozen_statistics else ():
            if isinstance(module, nn.BatchNorm2d | nn.SyncBatchNorm):
                module.eval()
        return self

    def features(self, pixels: Tensor) -> dict[str, Tensor]:
        """`pixels` is (images, height, width, 3) RGB from 0 to 255, in multiples of 32."""
        return self.backbone(
            (pixels.permute(0, 3, 1, 2).float() - self.pixel_mean) / self.pixel_std
        )

    def dense(self, pixels: Tensor) -> Any:
        """The part of the network whose shapes follow from those of `pixels` alone."""
        raise NotImplementedError

    def losses(self, dense: Any, batch: Batch) -> dict[str, Tensor]:
        raise NotImplementedError

    def target_maker(self) -> TargetMaker | None:
        """What a loader's workers can prepare for `losses`."""
        return None

    def compile_for_training(self, mode: str) -> None:
        """Evaluation stays as it is, since each new size would be compiled again."""
        self._compiled = torch.compile(self.dense, mode=mode, dynamic=False)

    def outputs(self, pixels: Tensor) -> Tensor:
        """What the exported graph gives."""
        raise NotImplementedError

    def candidates(self, outputs: Tensor) -> list[Candidates]:
        """Each image's. A dense model can do better than to move all its outputs off the device."""
        return list(map(self.decoder.select, outputs.float().cpu().numpy()))

    @torch.no_grad()
    def run(self, pixels: Pixels) -> list[Candidates]:
        """For an (images, height, width, 3) array."""
        return self.candidates(self.outputs(torch.from_numpy(pixels).to(self.device)))

    def run_one(self, pixels: Pixels) -> Candidates:
        return self.run(np.require(pixels[None], requirements="W"))[0]

    def forward(self, batched_inputs: Batch | list[dict[str, Any]]) -> Any:
        """
        Args:
            batched_inputs: Detectron2's dicts. `image` is (3, height, width) RGB.

        Returns:
            In training, the losses. Otherwise `{"instances": Instances}` for each input, with
            `pred_boxes`, `scores` and `pred_classes`, in reading order.
        """
        if not self.training:
            return [{"instances": self._detect(each).to(self.device)} for each in batched_inputs]
        batch = batched_inputs if isinstance(batched_inputs, Batch) else Batch(batched_inputs)
        pixels = batch.pixels.to(self.device, non_blocking=True)
        return self.losses((self._compiled or self.dense)(pixels), batch)

    @torch.no_grad()
    def _detect(self, inputs: dict[str, Any]) -> Instances:
        picture = Picture(inputs["image"].permute(1, 2, 0).to("cpu", torch.uint8).numpy())
        found = find_text(picture, self.run_one, self.decoder_for(inputs), self.search)
        size = inputs.get("width") or picture.size[0], inputs.get("height") or picture.size[1]
        found = found[np.sort(np.argsort(-found.scores)[: self.most_detections])]
        found = found.scaled_to(size).in_reading_order()
        return found.to_instances(self.rotated and not self.upright_boxes)
