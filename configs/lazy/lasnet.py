"""The model of words.yaml with its shipped weights, set up for fine-tuning."""

from detectron2.config import LazyCall as L
from detectron2.layers import ShapeSpec

from fen_lasnet_d2.decoders.grouping import Decoding
from fen_lasnet_d2.decoders.lafs import Merging
from fen_lasnet_d2.modeling import LASNet, LASNetHead, TextFPN
from fen_lasnet_d2.modeling.lasnet.losses import LASNetLoss
from fen_lasnet_d2.zoo.settings import SearchSettings

from .common import dataloader, lr_multiplier, optimizer, train  # noqa: F401
from .common import imagenet as _imagenet
from .common import mobilenet as _mobilenet

model = L(LASNet)(
    backbone=L(TextFPN)(
        bottom_up=_mobilenet,
        in_features=["res2", "res3", "res4", "res5"],
        channels=[32, 64, 96, 128],
        depths=[1, 2, 2, 1],
    ),
    head=L(LASNetHead)(
        input_shape=L("builtins.dict")(
            p2=L(ShapeSpec)(channels="${....backbone.channels.0}", stride=4),
            p3=L(ShapeSpec)(channels="${....backbone.channels.1}", stride=8),
            p4=L(ShapeSpec)(channels="${....backbone.channels.2}", stride=16),
        ),
        channels=32,
        geometry_shrink=0.15,
        loss=L(LASNetLoss)(
            cross_entropy=2.0, angle=5.0, angle_by_length=0.5, confidence=5.0, merged=1.5
        ),
        decoding=L(Decoding)(merging=L(Merging)(top_k=4, softness=0.04)),
    ),
    search=L(SearchSettings)(threshold=0.83, first_side=720),
    frozen_statistics=True,
    **_imagenet,
)

dataloader.train.mapper.crop.update(
    size=512, scales=[0.65, 1.7], tallest_text=144.0, turn=15.0, any_turn_share=0.35
)
optimizer.update(lr=1e-4, weight_decay=0.0)
train.update(init_checkpoint="fen-lasnet://words", max_iter=2000, output_dir="output/lazy-lasnet")
