"""LASNet's dense rotated-box head."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import torch
from detectron2.config import CfgNode, configurable
from detectron2.layers import ShapeSpec
from detectron2.modeling import PROPOSAL_GENERATOR_REGISTRY
from detectron2.structures import Boxes, ImageList, Instances, RotatedBoxes
from torch import Tensor, nn

from ...decoders import Candidates, LASNetDecoder
from ...decoders.channels import Channels
from ...decoders.grouping import Decoding
from ...decoders.lafs import Merging
from ...geometry.boxes import bounds, boxes_to_quads, follow_text
from ..layers import Classifier, ConvBlock, Predictor
from ..text_model import arguments_of
from .fusion import FeatureFusion
from .losses import LASNetLoss
from .targets import SizeTargets, Targets, targets_of


@PROPOSAL_GENERATOR_REGISTRY.register()
class LASNetHead(nn.Module):
    """Predicts a score, a rotated box and five confidences at every location.

    Called as a module, it is a proposal generator for any two-stage model.
    """

    @configurable
    def __init__(
        self,
        *,
        input_shape: dict[str, ShapeSpec],
        channels: int = 32,
        tower_channels: int = 0,
        levels: Sequence[str] = (),
        level: str = "words",
        num_classes: int = 1,
        norm: str = "BN",
        score_shrink: float = 0.25,
        geometry_shrink: float = 0.25,
        crowding: float = 0.75,
        loss: LASNetLoss | None = None,
        decoding: Decoding | None = None,
        rotated_proposals: bool = False,
    ) -> None:
        """
        Args:
            input_shape: the stages to fuse, from fine to coarse. The maps are on the first's grid.
            channels, tower_channels: the widths of the fusion, and if it differs, of the tower.
            levels: "words" and "lines" to predict both, with the maps that they share.
            level: of those, the one that it reports, and whose classes it learns.
            score_shrink: how far a box's edges move inward for the score's target, in short sides.
            geometry_shrink: the same, for the locations that learn geometry and confidence.
            crowding: past four words, each of an image's counts less by this power of their number.
                At 1, a page weighs as much as a photo of four words.
            rotated_proposals: propose `RotatedBoxes`, for `RROIHeads`, rather than `Boxes`.
        """
        super().__init__()
        self.in_features = list(input_shape)
        self.stride = input_shape[self.in_features[0]].stride
        self.layout = Channels(tuple(levels), num_classes if num_classes > 1 else 0)
        self.make_targets = partial(
            targets_of,
            stride=self.stride,
            shrinks=(score_shrink, geometry_shrink),
            crowding=crowding,
            level=level if levels else "",
        )
        self.loss = loss or LASNetLoss()
        self.decoder = LASNetDecoder(
            stride=self.stride, decoding=decoding or Decoding(), levels=tuple(levels), level=level
        )
        self.rotated_proposals = rotated_proposals
        self.fusion = FeatureFusion(list(input_shape.values()), channels, norm)
        self.tower = ConvBlock(channels, tower_channels or channels, 3, norm)
        self.predictor = Predictor(tower_channels or channels, self.layout.class_logits.start)
        bias = torch.zeros(self.predictor.out_channels)
        for part in self.layout.boxes:  # Text is rare, and words are wider than tall.
            bias[part][:5] = torch.tensor([-2.0, 0, 1, 0, 1])
        self.predictor.bias = nn.Parameter(bias)
        # Telling words apart takes more context than the finest stage keeps.
        self.class_feature = self.in_features[:2][-1]
        self.classifier = None
        if self.layout.classes:
            stage = input_shape[self.class_feature]
            self.classifier = Classifier(
                ConvBlock(stage.channels, stage.channels, 3, ""),
                Predictor(stage.channels, num_classes),
                nn.Upsample(scale_factor=stage.stride / self.stride),
            )

    @classmethod
    def from_config(cls, cfg: CfgNode, input_shape: dict[str, ShapeSpec]) -> dict[str, Any]:
        own = cfg.MODEL.LASNET
        return {
            "input_shape": {name: input_shape[name] for name in own.IN_FEATURES},
            "channels": own.CHANNELS,
            "tower_channels": own.TOWER_CHANNELS,
            "levels": own.LEVELS,
            "level": own.LEVEL,
            "num_classes": len(cfg.MODEL.CLASSES),
            "norm": own.NORM,
            "score_shrink": own.SCORE_SHRINK,
            "geometry_shrink": own.GEOMETRY_SHRINK,
            "crowding": own.CROWDING,
            "loss": LASNetLoss(**arguments_of(own.LOSS)),
            "decoding": Decoding(
                **arguments_of(own.DECODING), merging=Merging(**arguments_of(own.LAFS))
            ),
            "rotated_proposals": cfg.MODEL.ROI_HEADS.NAME == "RROIHeads",
        }

    def maps(self, features: dict[str, Tensor]) -> Tensor:
        """(images, rows, columns, channels), as `layout` lists them."""
        fused = self.fusion([features[name] for name in self.in_features])
        maps: Tensor = self.predictor(self.tower(fused))
        if self.classifier:
            maps = torch.cat([maps, self.classifier(features[self.class_feature])], dim=1)
        return maps.permute(0, 2, 3, 1)

    def candidates(self, maps: Tensor) -> list[Candidates]:
        """Of each image's maps, only these locations leave the device."""
        places = torch.nonzero(self.decoder.worth_selecting(maps))
        raw = maps.detach()[places.unbind(dim=1)].float().cpu().numpy()
        image, rows, columns = places.cpu().numpy().T
        starts = np.searchsorted(image, range(1, len(maps)))
        parts = (np.split(part, starts) for part in (rows, columns, raw))
        return list(map(self.decoder.candidates_at, *parts))

    def losses(self, maps: Tensor, targets: Sequence[Tensor]) -> dict[str, Tensor]:
        """`targets` come from `make_targets`."""
        arrays = (each.to(maps.device, non_blocking=True) for each in targets)
        layout, losses = self.layout, defaultdict[str, Any](int)
        parts = [*layout.boxes, layout.heading, layout.size, layout.class_logits]
        # One split has one gradient to assemble, where each slice would fill its own with zeros.
        *levels, heading, size, classes = maps.flatten(0, 2).split(
            [p.stop - p.start for p in parts], 1
        )
        with torch.autocast(maps.device.type, enabled=False):
            for number, level in enumerate(levels):
                wanted = Targets(*islice(arrays, len(Targets._fields)))
                terms = self.loss(level, wanted)
                terms |= self.loss.of_heading(heading, wanted) if layout.levels else {}
                for name, value in terms.items():
                    losses[name] += value / len(levels)
                if layout.classes and number == self.decoder.level_number:
                    losses["loss_class"] = self.loss.of_classes(classes, wanted)
            shared = self.loss.of_size(size, SizeTargets(*arrays)) if layout.levels else {}
        return {**losses, **shared}

    def forward(
        self,
        images: ImageList,
        features: dict[str, Tensor],
        gt_instances: Sequence[Instances] | None = None,
    ) -> tuple[list[Instances], dict[str, Tensor]]:
        """Proposals with `proposal_boxes` and `objectness_logits`, and in training the losses."""
        maps = self.maps(features)
        proposals = [
            self._proposals(each, size).to(maps.device)
            for each, size in zip(self.candidates(maps), images.image_sizes, strict=True)
        ]
        if not (self.training and gt_instances):
            return proposals, {}
        size = maps.shape[1] * self.stride, maps.shape[2] * self.stride
        samples = [{"instances": each} for each in gt_instances]
        return proposals, self.losses(maps, self.make_targets(samples, size))

    def _proposals(self, candidates: Candidates, size: tuple[int, int]) -> Instances:
        decoded = self.decoder.decode(candidates, size[::-1])
        boxes, scores = decoded.rotated_boxes, decoded.scores
        if self.rotated_proposals:
            found = RotatedBoxes(torch.from_numpy(follow_text(boxes).astype(np.float32)))
        else:
            found = Boxes(torch.from_numpy(bounds(boxes_to_quads(boxes)).astype(np.float32)))
        found.clip(size)
        logits = torch.from_numpy(scores).float().logit(eps=1e-6)
        return Instances(size, proposal_boxes=found, objectness_logits=logits)[found.nonempty()]
