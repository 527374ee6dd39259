"""The model of fen/small.yaml, trained from ImageNet weights."""

from detectron2.config import LazyCall as L
from detectron2.layers import ShapeSpec
from detectron2.modeling.box_regression import Box2BoxTransform
from detectron2.modeling.matcher import Matcher

from fen_lasnet_d2.config.files import with_imagenet_weights
from fen_lasnet_d2.modeling import (
    FEN,
    AdaptivePSROIHeads,
    FERPNHead,
    HyperFeatures,
    TextAnchorGenerator,
    TextFPN,
    TextRPN,
)
from fen_lasnet_d2.zoo.settings import SearchSettings

from .common import dataloader, lr_multiplier, optimizer, train  # noqa: F401
from .common import imagenet as _imagenet
from .common import mobilenet as _mobilenet

model = L(FEN)(
    backbone=L(HyperFeatures)(
        trunk=L(TextFPN)(
            bottom_up=L(with_imagenet_weights)(
                trunk=_mobilenet, pretrained="mobilenetv4_conv_small.e2400_r224_in1k", **_imagenet
            ),
            in_features=["res4", "res5"],
            channels=[128, 128],
            depths=[1, 1],
        ),
        taps=[*(f"bottom_up.model.blocks.2.{block}" for block in (1, 3, 5)), "p4"],
        channels=48,
        norm="BN",
    ),
    proposal_generator=L(TextRPN)(
        in_features=["p4"],
        head=L(FERPNHead)(
            in_channels="${...backbone.trunk.channels.0}", channels=96, num_anchors=24, norm="BN"
        ),
        anchor_generator=L(TextAnchorGenerator)(strides=[16]),
        anchor_matcher=L(Matcher)(
            thresholds=[0.3, 0.7], labels=[0, -1, 1], allow_low_quality_matches=True
        ),
        box2box_transform=L(Box2BoxTransform)(weights=[1.0, 1.0, 1.0, 1.0]),
        batch_size_per_image=256,
        positive_fraction=0.5,
        pre_nms_topk=[600, 1000],
        post_nms_topk=[200, 200],
        nms_thresh=0.7,
    ),
    roi_heads=L(AdaptivePSROIHeads)(
        input_shape=L("builtins.dict")(hyper=L(ShapeSpec)(channels=4 * 48, stride=16)),
        channels=128,
        half_region_veto=0.25,
        norm="BN",
        batch_size_per_image=96,
        positive_fraction=0.5,
        proposal_matcher=L(Matcher)(
            thresholds=[0.5], labels=[0, 1], allow_low_quality_matches=False
        ),
    ),
    search=L(SearchSettings)(threshold=0.6, short_sides=[720]),
    **_imagenet,
)

dataloader.train.dataset.names = "icdar2013_train"
dataloader.train.mapper.rotated = False
dataloader.train.mapper.crop.update(size=448, scales=[0.6, 1.7], tallest_text=160.0, turn=3.0)
dataloader.test.dataset.names = "icdar2013_val"
train.output_dir = "output/lazy-fen"
