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
        channels=[32, 64, 128, 192],
        depths=[1, 3, 4, 4],
    ),
    head=L(LASNetHead)(
        input_shape=L("builtins.dict")(
            p2=L(ShapeSpec)(channels="${....backbone.channels.0}", stride=4),
            p3=L(ShapeSpec)(channels="${....backbone.channels.1}", stride=8),
            p4=L(ShapeSpec)(channels="${....backbone.channels.2}", stride=16),
        ),
        channels=48,
        tower_channels=64,
        levels=["words", "lines"],
        crowding=0.85,
        loss=L(LASNetLoss)(
            cross_entropy=2.0,
            angle=5.0,
            angle_by_length=0.3,
            confidence=5.0,
            merged=1.0,
            ends=1.0,
            reach=1.0,
            off_text=0.0,
            direction=0.4,
            size=0.12,
        ),
        decoding=L(Decoding)(
            link_iou=0.45,
            group_iou=0.33,
            average_logits=True,
            merging=L(Merging)(softness=0.04, reach=1.0),
        ),
    ),
    search=L(SearchSettings)(threshold=0.9, first_side=440, zoom=1.0, text_heights=[14, 32, 80]),
    frozen_statistics=True,
    **_imagenet,
)

dataloader.train.mapper.update(level="words", longest_side=2400)
dataloader.train.mapper.crop.update(
    size=512, scale_sampling="height", scales=[0.06, 3.0], turn=12.0, any_turn_share=0.12
)
optimizer.update(lr=1e-4, weight_decay=0.0)
train.update(init_checkpoint="fen-lasnet://words", max_iter=2000, output_dir="output/lazy-lasnet")
