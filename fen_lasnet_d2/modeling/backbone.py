"""timm models as Detectron2 backbones, and a feature pyramid over any backbone."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Self

import torch
from detectron2.config import CfgNode, configurable
from detectron2.layers import ShapeSpec
from detectron2.modeling import BACKBONE_REGISTRY, Backbone, build_resnet_backbone
from torch import Tensor, nn

from ..errors import InputError
from .imagenet import load_imagenet_weights
from .layers import ConvBlock, upsample


@BACKBONE_REGISTRY.register()
def build_imagenet_resnet_backbone(cfg: CfgNode, input_shape: ShapeSpec) -> Backbone:
    """Detectron2's ResNet, with the weights that `MODEL.BACKBONE.PRETRAINED` names."""
    resnet = build_resnet_backbone(cfg, input_shape)
    load_imagenet_weights(resnet, cfg)
    return resnet


@BACKBONE_REGISTRY.register()
def build_imagenet_timm_backbone(cfg: CfgNode, input_shape: ShapeSpec) -> Backbone:
    """`TimmBackbone` with those weights, where no `TextFPN` loads them."""
    trunk = TimmBackbone(cfg, input_shape)
    load_imagenet_weights(trunk, cfg)
    return trunk


@BACKBONE_REGISTRY.register()
class TimmBackbone(Backbone):
    """Any timm model with feature maps. They are named as in ResNet: `res2` has stride 4."""

    @configurable
    def __init__(
        self,
        *,
        name: str,
        skip: Sequence[str] = (),
        frozen: Sequence[str] = (),
        output_stride: int = 0,
    ) -> None:
        """
        Args:
            name: the timm architecture. Its weights start random.
            skip: modules to leave out, such as a wide last layer meant for the classifier.
            frozen: modules whose weights and statistics do not train.
            output_stride: if given, later stages are dilated in place of strided.
        """
        import timm

        from .timm_blocks import speed_up

        super().__init__()
        try:
            dilating: dict[str, Any] = {"output_stride": output_stride} if output_stride else {}
            model: Any = timm.create_model(name, features_only=True, **dilating)
        except RuntimeError as error:
            raise InputError(
                f"MODEL.TIMM.NAME must be a timm model with feature maps: {error}"
            ) from None
        if absent := sorted({*skip, *frozen} - dict(model.named_modules()).keys()):
            raise InputError(
                f"{name} has no module {absent[0]!r}. With MODEL.TIMM.NAME, also change "
                "MODEL.TIMM.SKIP, MODEL.TIMM.FROZEN, MODEL.BACKBONE.PRETRAINED and MODEL.WEIGHTS"
            )
        self.model = model
        self.frozen = tuple(frozen)
        for module in skip:
            self.model.set_submodule(module, nn.Identity())
        for module in frozen:
            self.model.get_submodule(module).requires_grad_(False)
        speed_up(self.model)

        strides = model.feature_info.reduction()
        self._out_features = [f"res{strides[0].bit_length() - 1 + n}" for n in range(len(strides))]
        self._out_feature_strides = dict(zip(self._out_features, strides, strict=True))
        with torch.no_grad():
            sample = self.eval()(torch.zeros(1, 3, 64, 64))
        self._out_feature_channels = {key: value.shape[1] for key, value in sample.items()}
        self.train()

    @classmethod
    def from_config(cls, cfg: CfgNode, input_shape: ShapeSpec) -> dict[str, Any]:
        timm = cfg.MODEL.TIMM
        return {
            "name": timm.NAME,
            "skip": timm.SKIP,
            "frozen": timm.FROZEN,
            "output_stride": timm.OUTPUT_STRIDE,
        }

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        for module in self.frozen:
            self.model.get_submodule(module).eval()
        return self

    def forward(self, images: Tensor) -> dict[str, Tensor]:
        return dict(zip(self._out_features, self.model(images), strict=True))


@BACKBONE_REGISTRY.register()
class TextFPN(Backbone):
    """A feature pyramid whose levels may differ in width, so that the fine ones stay cheap."""

    @configurable
    def __init__(
        self,
        *,
        bottom_up: Backbone,
        in_features: Sequence[str],
        channels: Sequence[int],
        depths: Sequence[int],
        norm: str = "BN",
    ) -> None:
        """
        Args:
            in_features: from fine to coarse, each with twice the stride of the one before.
            channels: the width of each level. The outputs are `p2` at stride 4, and so on.
            depths: how many 3x3 convolutions each level has. All after the first are residual.
        """
        super().__init__()
        shapes = [bottom_up.output_shape()[name] for name in in_features]
        self.bottom_up, self.in_features = bottom_up, tuple(in_features)
        self.lateral = nn.ModuleList(
            ConvBlock(shape.channels, width, 1, norm)
            for shape, width in zip(shapes, channels, strict=True)
        )
        self.top_down = nn.ModuleList(
            ConvBlock(coarse, fine, 1, norm) for fine, coarse in pairwise(channels)
        )
        self.output = nn.ModuleList(
            nn.Sequential(*(ConvBlock(width, width, 3, norm) for _ in range(depth)))
            for width, depth in zip(channels, depths, strict=True)
        )
        self._out_features = [f"p{shape.stride.bit_length() - 1}" for shape in shapes]
        self._out_feature_channels = dict(zip(self._out_features, channels, strict=True))
        self._out_feature_strides = {name: 2 ** int(name[1:]) for name in self._out_features}

    @classmethod
    def from_config(cls, cfg: CfgNode, input_shape: ShapeSpec) -> dict[str, Any]:
        pyramid = cfg.MODEL.TEXT_FPN
        bottom_up = BACKBONE_REGISTRY.get(pyramid.BOTTOM_UP)(cfg, input_shape)
        load_imagenet_weights(bottom_up, cfg)
        return {
            "bottom_up": bottom_up,
            "in_features": pyramid.IN_FEATURES,
            "channels": pyramid.CHANNELS,
            "depths": pyramid.DEPTHS,
            "norm": pyramid.NORM,
        }

    @property
    def size_divisibility(self) -> int:
        return max(self._out_feature_strides.values())

    def forward(self, images: Tensor) -> dict[str, Tensor]:
        features = self.bottom_up(images)
        levels: list[Tensor] = []
        for level in reversed(range(len(self.in_features))):
            merged = self.lateral[level](features[self.in_features[level]])
            if levels:
                merged = merged + upsample(self.top_down[level](levels[0]))
            for number, block in enumerate(self.output[level].children()):
                merged = merged + block(merged) if number else block(merged)
            levels.insert(0, merged)
        return dict(zip(self._out_features, levels, strict=True))
