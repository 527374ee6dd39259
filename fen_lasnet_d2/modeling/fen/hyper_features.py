"""Hyper feature generation, as a backbone that wraps any other."""

import threading
from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from detectron2.config import CfgNode, configurable
from detectron2.layers import ShapeSpec
from detectron2.modeling import BACKBONE_REGISTRY, Backbone
from torch import Tensor, nn

from ...errors import InputError
from ..layers import ConvBlock

_PROBE_SIDE = 64
_TAPPED = threading.local()


@BACKBONE_REGISTRY.register()
class HyperFeatures(Backbone):
    """Gives the trunk's own outputs and `hyper`: inner maps of one size, compressed and joined."""

    @configurable
    def __init__(
        self, *, trunk: Backbone, taps: Sequence[str], channels: int, norm: str = ""
    ) -> None:
        """
        Args:
            taps: the trunk's outputs, such as "p4", or its modules, such as "res4.7".
            channels: what each is compressed to.
        """
        super().__init__()
        self.trunk, self.taps = trunk, tuple(taps)
        # The hooks stay, since `torch.compile` cannot follow adding and removing them.
        for name in set(taps) - trunk.output_shape().keys():
            trunk.get_submodule(name).register_forward_hook(partial(_note, name))
        with torch.no_grad():
            _, tapped = self.eval()._run_trunk(torch.zeros(1, 3, _PROBE_SIDE, _PROBE_SIDE))
        if len({each.shape[2] for each in tapped}) != 1:
            raise InputError(f"the hyper feature needs maps of one size, but {taps} differ")
        self.bottlenecks = nn.ModuleList(ConvBlock(t.shape[1], channels, 1, norm) for t in tapped)
        self._hyper = ShapeSpec(
            channels=channels * len(taps), stride=_PROBE_SIDE // tapped[0].shape[2]
        )
        self.train()

    @classmethod
    def from_config(cls, cfg: CfgNode, input_shape: ShapeSpec) -> dict[str, Any]:
        own = cfg.MODEL.FEN.HYPER
        trunk = BACKBONE_REGISTRY.get(own.TRUNK)(cfg, input_shape)
        return {
            "trunk": trunk,
            "taps": own.TAPS,
            "channels": own.CHANNELS,
            "norm": cfg.MODEL.FEN.NORM,
        }

    @property
    def size_divisibility(self) -> int:
        return self.trunk.size_divisibility

    def output_shape(self) -> dict[str, ShapeSpec]:
        return {**self.trunk.output_shape(), "hyper": self._hyper}

    def forward(self, images: Tensor) -> dict[str, Tensor]:
        features, tapped = self._run_trunk(images)
        compressed = [layer(each) for layer, each in zip(self.bottlenecks, tapped, strict=True)]
        return {**features, "hyper": torch.cat(compressed, dim=1)}

    def _run_trunk(self, images: Tensor) -> tuple[dict[str, Tensor], list[Tensor]]:
        _TAPPED.maps = {}
        features, maps = self.trunk(images), _TAPPED.maps
        _TAPPED.maps = None
        return features, [(maps | features)[name] for name in self.taps]


def _note(name: str, _module: nn.Module, _inputs: object, output: Tensor) -> None:
    if (maps := getattr(_TAPPED, "maps", None)) is not None:
        maps[name] = output
