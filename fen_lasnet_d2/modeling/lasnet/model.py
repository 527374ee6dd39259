"""The LASNet meta-architecture."""

from dataclasses import replace
from typing import Any

from detectron2.config import CfgNode, configurable
from detectron2.modeling import META_ARCH_REGISTRY
from torch import Tensor

from ...data.batches import Batch, TargetMaker
from ...decoders import Candidates, LASNetDecoder
from ..text_model import TextModel, keys_of
from .ceiling import CeilingDecoder
from .head import LASNetHead


@META_ARCH_REGISTRY.register()
class LASNet(TextModel):
    """A backbone and a `LASNetHead`. Its `pred_boxes` are `RotatedBoxes`."""

    decoder_type = LASNetDecoder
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

    @property
    def decoder(self) -> LASNetDecoder:
        return replace(self.head.decoder, classes=self.classes)

    @classmethod
    def decoder_keys(cls, decoder: LASNetDecoder) -> dict[str, Any]:
        return {
            **super().decoder_keys(decoder),
            **keys_of(decoder.decoding, "MODEL.LASNET.DECODING"),
            **keys_of(decoder.decoding.merging, "MODEL.LASNET.LAFS"),
            "MODEL.LASNET.LEVEL": decoder.level,
        }

    def decoder_for(self, inputs: dict[str, Any]) -> LASNetDecoder:
        """A benchmark's record says at which level it is scored."""
        decoder = self.decoder
        if decoder.levels and "level" in inputs:
            decoder = decoder.at_level(inputs["level"])
        return CeilingDecoder.of(decoder, inputs["instances"]) if self.true_confidence else decoder

    def dense(self, pixels: Tensor) -> Tensor:
        return self.head.maps(self.features(pixels))

    def losses(self, dense: Tensor, batch: Batch) -> dict[str, Tensor]:
        size = batch.pixels.shape[1], batch.pixels.shape[2]
        return self.head.losses(dense, batch.targets or self.target_maker()(list(batch), size))

    def target_maker(self) -> TargetMaker:
        return self.head.make_targets

    outputs = dense

    def candidates(self, outputs: Tensor) -> list[Candidates]:
        return self.head.candidates(outputs)
