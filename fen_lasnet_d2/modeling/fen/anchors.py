"""FEN's anchors, which are wide as text is."""

from collections.abc import Sequence
from typing import Any

from detectron2.config import CfgNode, configurable
from detectron2.layers import ShapeSpec
from detectron2.modeling import ANCHOR_GENERATOR_REGISTRY
from detectron2.modeling.anchor_generator import BufferList, DefaultAnchorGenerator

from ..text_model import arguments_of


@ANCHOR_GENERATOR_REGISTRY.register()
class TextAnchorGenerator(DefaultAnchorGenerator):
    @configurable
    def __init__(
        self,
        *,
        strides: Sequence[int],
        scales: Sequence[float] = (32, 64, 112, 192, 304, 416),
        width_over_height: Sequence[float] = (1, 2, 3, 4, 6),
        drop_widest: int = 6,
    ) -> None:
        """Every scale at every shape, on each level, but for those too wide for any word."""
        # Detectron2's ratios are height over width.
        ratios = [1 / ratio for ratio in width_over_height]
        super().__init__(sizes=[list(scales)], aspect_ratios=[ratios], strides=strides, offset=0.5)
        every = self.generate_cell_anchors(scales, ratios).float()
        narrowest = every[:, 2].argsort(stable=True)[: len(every) - drop_widest]
        self.cell_anchors = BufferList([every[narrowest.sort().values] for _ in strides])

    @classmethod
    def from_config(cls, cfg: CfgNode, input_shape: list[ShapeSpec]) -> dict[str, Any]:
        strides = [shape.stride for shape in input_shape]
        return {"strides": strides, **arguments_of(cfg.MODEL.FEN.ANCHORS)}
