"""Our config keys, with their defaults."""

import inspect
from typing import Any

from detectron2.config import CfgNode

from ..data.augmentation import TextCrop
from ..decoders.grouping import Decoding
from ..decoders.lafs import Merging
from ..modeling import AdaptivePSROIHeads, LASNetHead, TextAnchorGenerator, TextRPN
from ..modeling.lasnet.losses import LASNetLoss
from ..modeling.text_model import keys_of
from ..zoo.settings import SearchSettings


def add_fen_lasnet_config(cfg: CfgNode) -> None:
    """Add our keys to a Detectron2 config. No existing key changes."""
    # A timm name such as "resnet50.a1_in1k", downloaded when MODEL.WEIGHTS is empty.
    cfg.MODEL.BACKBONE.PRETRAINED = ""
    # For TimmBackbone: timm's architecture, and its modules to leave out and not to train.
    # Stages past an OUTPUT_STRIDE are dilated in place of strided.
    cfg.MODEL.TIMM = CfgNode({"NAME": "", "SKIP": [], "FROZEN": [], "OUTPUT_STRIDE": 0})
    cfg.MODEL.TEXT_FPN = CfgNode(
        {
            "BOTTOM_UP": "build_resnet_backbone",
            # Then for each of these, a width and a number of 3x3 convolutions.
            "IN_FEATURES": ["res2", "res3", "res4", "res5"],
            "CHANNELS": [256, 256, 256, 256],
            "DEPTHS": [1, 1, 1, 1],
            "NORM": "BN",
        }
    )
    cfg.MODEL.LASNET = CfgNode(
        {
            "IN_FEATURES": ["p2", "p3", "p4"],
            **_defaults(LASNetHead, "channels", "tower_channels", "levels", "level", "norm"),
            **_defaults(LASNetHead, "score_shrink", "geometry_shrink", "crowding"),
            "LOSS": keys_of(LASNetLoss()),
            "DECODING": keys_of(Decoding()),
            "LAFS": keys_of(Merging()),
            # The paper's ceiling: select locations by their real error.
            "TRUE_CONFIDENCE": False,
        }
    )
    cfg.MODEL.FEN = CfgNode(
        {
            "RPN_CHANNELS": 512,
            **_defaults(TextRPN, "loss_over_matched", "keep_likely_proposals"),
            **_defaults(AdaptivePSROIHeads, "norm"),
            "ANCHORS": _defaults(TextAnchorGenerator, "scales", "width_over_height", "drop_widest"),
            # The backbone, its outputs or modules that are joined, and what each is compressed to.
            "HYPER": {"TRUNK": "build_imagenet_resnet_backbone", "TAPS": [], "CHANNELS": 256},
            "ROI": {
                "CHANNELS": 1024,
                **_defaults(AdaptivePSROIHeads, "grids", "mined_proposals", "mining_scales"),
                **_defaults(AdaptivePSROIHeads, "half_region_veto", "half_region_weight"),
                **_defaults(AdaptivePSROIHeads, "grid_loss_weight"),
            },
        }
    )
    # The categories to learn, by name. With none, training takes all of the set's; ["*"] makes
    # them one. Text of any other category is background.
    cfg.MODEL.CLASSES = []
    # LASNet gives `Boxes` in place of `RotatedBoxes`, as `COCOEvaluator` needs.
    cfg.MODEL.UPRIGHT_BOXES = False
    # Train with the norms' running statistics.
    cfg.MODEL.FROZEN_STATISTICS = False
    # A shipped model or model folder whose weights start this one, as far as they fit.
    cfg.MODEL.GROW_FROM = ""
    cfg.INPUT.TEXT_CROP = CfgNode(keys_of(TextCrop()))
    cfg.TEST.TEXT = CfgNode(keys_of(SearchSettings()))
    # One share of the samples for each of DATASETS.TRAIN. Without them, sets count by their sizes.
    cfg.DATASETS.TRAIN_SHARES = ()
    # A labelled set to register as source_train, source_val and source_all, with the
    # `format` and `images` of `register_text_dataset` where it needs them.
    cfg.DATASETS.SOURCE = CfgNode({"PATH": "", "FORMAT": "", "IMAGES": ""})
    # Each training process keeps decoded images in memory up to this size.
    cfg.DATALOADER.CACHE_GIB = 2.0
    # The share of the corpus's pages that come in pairs a half turn apart, to teach direction.
    cfg.DATALOADER.TWIN_SHARE = 0.0
    # "SGD", "AdamW" or "Muon".
    cfg.SOLVER.OPTIMIZER = "SGD"
    # A `torch.compile` mode for the training step, such as "reduce-overhead"; "" for none.
    cfg.SOLVER.COMPILE = ""
    # The decay, each step, of a running average of the weights; 0 for none.
    cfg.SOLVER.AVERAGE_DECAY = 0.0
    # WarmupExponentialLR multiplies the rate by GAMMA after this many steps.
    cfg.SOLVER.DECAY_PERIOD = 10_000
    # WarmupLinearLR holds the rate until this step, and then lowers it to zero.
    cfg.SOLVER.DECAY_START = 0


def _defaults(owner: Any, *names: str) -> dict[str, Any]:
    """Some of a class's arguments as keys. Its docstring explains them."""
    parameters = inspect.signature(owner.__init__).parameters
    return {name.upper(): parameters[name].default for name in names}
