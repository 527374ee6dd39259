"""FEN's second stage: positives mining, adaptive pooling, and half regions."""

from collections.abc import Sequence
from typing import Any

import torch
from detectron2.config import CfgNode, configurable
from detectron2.layers import ShapeSpec
from detectron2.modeling import ROI_HEADS_REGISTRY, ROIHeads
from detectron2.modeling.box_regression import Box2BoxTransform
from detectron2.structures import Boxes, ImageList, Instances
from detectron2.utils.events import get_event_storage
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils.rnn import pad_sequence

from ..layers import Classifier, ConvBlock, Predictor
from ..text_model import arguments_of
from .matching import BACKGROUND, TEXT, UNUSED, loss_divisor, match, pick, sample
from .pooler import VALUES, AdaptivePSROIPooler
from .slots import ABSENT, BoxSlots, apply_deltas, extents_of

# Left, right, top and bottom, in fractions of a box.
_HALVES = ((0, 0, 0.5, 1), (0.5, 0, 1, 1), (0, 0, 1, 0.5), (0, 0.5, 1, 1))


def parts_of(boxes: Tensor, fractions: Sequence[Sequence[float]]) -> Tensor:
    """(N, R, 4) boxes to (N, R * len(fractions), 4): each one's parts, in fractions of it."""
    corner, size = boxes[:, :, None, :2], boxes[:, :, None, 2:] - boxes[:, :, None, :2]
    parts = torch.tensor(fractions, dtype=boxes.dtype).to(boxes.device, non_blocking=True)
    ends = corner + size * parts[:, :2], corner + size * parts[:, 2:]
    return torch.cat(ends, dim=3).flatten(1, 2)


@ROI_HEADS_REGISTRY.register()
class AdaptivePSROIHeads(ROIHeads):
    """A truth whose class is -1 is a don't-care region."""

    @configurable
    def __init__(
        self,
        *,
        input_shape: dict[str, ShapeSpec],
        channels: int,
        grids: Sequence[Sequence[int]] = ((3, 3), (7, 7), (3, 8), (3, 11)),
        mined_proposals: int = 50,
        mining_scales: Sequence[float] = (0.7, 1.3),
        half_region_veto: float = 0.0,
        half_region_weight: float = 0.0,
        grid_loss_weight: float = 0.0,
        loss_over_matched: bool = True,
        norm: str = "",
        score_threshold: float = 0.05,
        nms_threshold: float = 0.3,
        **stock: Any,
    ) -> None:
        """
        Args:
            input_shape: the one map to pool from.
            mined_proposals: training adds this many of the best proposals at each mining scale.
            half_region_veto: the share of its score that a test box loses if its left and right
                halves are both words. Training rejects half a word, so those are two words.
            half_region_weight: the share of the score that is the mean of four halves. That
                favours merged words, and is for the models whose thresholds were chosen with it.
            grid_loss_weight: of a loss on each grid's own output, beside that on the fused one.
        """
        super().__init__(**{"num_classes": 1} | stock)
        ((self.in_feature, shape),) = input_shape.items()
        self.reduce = ConvBlock(shape.channels, channels, 1, norm)
        # Text-characteristic filters: 1x1 for a square grid, 1x3 for 3x8, 1x5 for 3x11.
        self.maps = nn.ModuleList(
            Predictor(channels, VALUES * rows * columns, (1, max(2 * (columns // rows) - 1, 1)))
            for rows, columns in grids
        )
        self.classifier = None
        if self.num_classes > 1:
            self.classifier = Classifier(
                ConvBlock(shape.channels, channels, (1, 3), ""),
                Predictor(channels, self.num_classes),
            )
        self.pooler = AdaptivePSROIPooler(grids, shape.stride)
        self.transform = Box2BoxTransform(weights=(10.0, 10.0, 5.0, 5.0))
        self.mined_proposals, self.mining_scales = mined_proposals, mining_scales
        self.half_region_veto, self.half_region_weight = half_region_veto, half_region_weight
        self.grid_loss_weight, self.loss_over_matched = grid_loss_weight, loss_over_matched
        self.score_threshold, self.nms_threshold = score_threshold, nms_threshold

    @classmethod
    def from_config(cls, cfg: CfgNode, input_shape: dict[str, ShapeSpec]) -> dict[str, Any]:
        stock = cfg.MODEL.ROI_HEADS
        return {
            **super().from_config(cfg),
            **arguments_of(cfg.MODEL.FEN.ROI),
            "num_classes": max(len(cfg.MODEL.CLASSES), 1),
            "input_shape": {name: input_shape[name] for name in stock.IN_FEATURES},
            "loss_over_matched": cfg.MODEL.FEN.LOSS_OVER_MATCHED,
            "norm": cfg.MODEL.FEN.NORM,
            "score_threshold": stock.SCORE_THRESH_TEST,
            "nms_threshold": stock.NMS_THRESH_TEST,
        }

    def forward(
        self,
        images: ImageList,
        features: dict[str, Tensor],
        proposals: list[Instances],
        targets: list[Instances] | None = None,
    ) -> tuple[list[Instances], dict[str, Tensor]]:
        sizes = [each.image_size for each in proposals]
        given = BoxSlots.of_proposals(proposals)
        extents = extents_of(sizes, given.boxes.device)
        if self.training:
            assert targets is not None
            return proposals, self._losses(features, self.mine(given).clipped(extents), targets)
        return list(map(_to_instances, self.detect(features, given, extents), sizes)), {}

    def detect(self, features: dict[str, Tensor], proposals: BoxSlots, extents: Tensor) -> Tensor:
        """(images, slots, values): a box, its probability or else 0, and any classes' logits."""
        maps, class_maps = self.predict(features)
        boxes, scores = self.refine(maps, proposals, extents)
        logits = [] if class_maps is None else [self.pooler.average(class_maps, boxes)]
        return torch.cat([boxes, scores.clamp(min=0)[..., None], *logits], dim=2)

    def predict(self, features: dict[str, Tensor]) -> tuple[list[Tensor], Tensor | None]:
        """Each grid's position-sensitive maps, and those of the classes."""
        reduced = self.reduce(features[self.in_feature])
        class_maps = None if self.classifier is None else self.classifier(features[self.in_feature])
        return [layer(reduced) for layer in self.maps], class_maps

    def mine(self, proposals: BoxSlots) -> BoxSlots:
        """Add the best proposals again, scaled about their centres."""
        if not (self.mined_proposals and self.mining_scales):
            return proposals
        boxes, logits = proposals.best(self.mined_proposals)
        fractions = [[(1 - scale) / 2] * 2 + [(1 + scale) / 2] * 2 for scale in self.mining_scales]
        added = BoxSlots(
            parts_of(boxes, fractions), logits.repeat_interleave(len(fractions), dim=1)
        )
        return BoxSlots.joined([proposals, added])

    def refine(self, maps: list[Tensor], proposals: BoxSlots, extents: Tensor) -> BoxSlots:
        """Final boxes, with their probabilities."""
        scores, deltas, _ = self.pooler(maps, proposals.boxes)
        found = BoxSlots(apply_deltas(proposals.boxes, deltas, self.transform), scores).clipped(
            extents
        )
        wanted = proposals.present & (found.scores > self.score_threshold)

        def of_halves(count: int) -> Tensor:
            """They only bear on their box's score, so half a word is never reported."""
            halves = self.pooler(maps, parts_of(found.boxes, _HALVES[:count]), values=1).scores
            return halves.reshape(scores.shape[0], -1, count)

        if self.half_region_weight:
            scores = scores + self.half_region_weight * (of_halves(4).mean(dim=2) - scores)
        if self.half_region_veto:
            scores = scores * (1 - self.half_region_veto * of_halves(2).amin(dim=2))
        return BoxSlots(found.boxes, scores).only(wanted).suppressed(self.nms_threshold)

    def _losses(
        self, features: dict[str, Tensor], proposals: BoxSlots, truths: list[Instances]
    ) -> dict[str, Tensor]:
        maps, class_maps = self.predict(features)
        if self.proposal_append_gt:
            boxes = pad_sequence([each.gt_boxes.tensor for each in truths], True)
            classes = pad_sequence([each.gt_classes for each in truths], True, -1)
            proposals = BoxSlots.joined([proposals, BoxSlots(boxes, ABSENT * (classes < 0))])
        matches = match(proposals.boxes, truths, self.proposal_matcher)
        labels = matches.labels.masked_fill(~proposals.present, UNUSED)
        chosen, labels = sample(labels, self.batch_size_per_image, self.positive_fraction)
        boxes, text = pick(proposals.boxes, chosen), labels == TEXT
        get_event_storage().put_scalar(
            "roi_head/positives_per_negative",
            text.sum() / (labels == BACKGROUND).sum().clamp(min=1),
        )
        where = text.nonzero(as_tuple=True)
        wanted = self.transform.get_deltas(boxes[where], pick(matches.truths, chosen)[where])

        def both(logits: Tensor, deltas: Tensor) -> Tensor:
            classes = F.binary_cross_entropy_with_logits(
                logits, text.float(), (labels != UNUSED).float(), reduction="sum"
            )
            return torch.stack([classes, F.smooth_l1_loss(deltas[where], wanted, reduction="sum")])

        pooled = self.pooler(maps, boxes)
        total = both(pooled.scores.logit(eps=1e-6), pooled.deltas)
        for grid in pooled.grids.unbind(dim=2) if self.grid_loss_weight else ():
            total = total + self.grid_loss_weight * both(grid[..., 0], grid[..., 1:]) / len(maps)
        losses = {"loss_cls": total[0], "loss_box_reg": total[1]}
        if class_maps is not None:
            logits = self.pooler.average(class_maps, boxes)[where]
            classes = matches.classes.gather(1, chosen)[where]
            losses["loss_class"] = F.cross_entropy(logits, classes, reduction="sum")
        divisor = loss_divisor(labels, self.loss_over_matched)
        return {name: loss / divisor for name, loss in losses.items()}


def _to_instances(rows: Tensor, size: tuple[int, int]) -> Instances:
    rows = rows[rows[:, 4] > 0]
    rows = rows[rows[:, 4].argsort(descending=True)]
    # With one class, the score stands in for its logit.
    classes = rows[:, min(5, rows.shape[1] - 1) :].argmax(dim=1)
    return Instances(size, pred_boxes=Boxes(rows[:, :4]), scores=rows[:, 4], pred_classes=classes)
