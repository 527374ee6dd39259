"""Our config keys, with their defaults."""

from dataclasses import asdict
from typing import Any

from detectron2.config import CfgNode

from ..data.augmentation import TextCrop
from ..decoders.lafs import Merging
from ..decoders.lasnet import Decoding
from ..inference.search import Search
from ..modeling.lasnet.losses import LASNetLoss


def add_fen_lasnet_config(cfg: CfgNode) -> None:
    """Add our keys to a Detectron2 config. No existing key changes."""
    # A timm name such as "resnet50.a1_in1k", downloaded when MODEL.WEIGHTS is empty.
    cfg.MODEL.BACKBONE.PRETRAINED = ""
    cfg.MODEL.TIMM = CfgNode({"NAME": "", "SKIP": [], "FROZEN": []})
    cfg.MODEL.TEXT_FPN = CfgNode(
        {
            "BOTTOM_UP": "build_resnet_backbone",
            "IN_FEATURES": ["res2", "res3", "res4", "res5"],
            "CHANNELS": [256, 256, 256, 256],
            "DEPTHS": [1, 1, 1, 1],
            "NORM": "BN",
        }
    )
    cfg.MODEL.LASNET = CfgNode(
        {
            "IN_FEATURES": ["p2", "p3", "p4"],
            "CHANNELS": 32,
            # 0 for the same as CHANNELS.
            "TOWER_CHANNELS": 0,
            # [words, lines] for both, with curves, direction and the map of text sizes.
            "LEVELS": [],
            "NORM": "BN",
            "SCORE_SHRINK": 0.25,
            "GEOMETRY_SHRINK": 0.25,
            "LOSS": _keys(LASNetLoss()),
            "DECODING": _keys(Decoding()),
            "LAFS": _keys(Merging()),
            "TRUE_CONFIDENCE": False,
        }
    )
    cfg.MODEL.FEN = CfgNode(
        {
            "NORM": "",
            "RPN_CHANNELS": 512,
            "LOSS_OVER_MATCHED": True,
            "KEEP_LIKELY_PROPOSALS": True,
            "ANCHORS": {
                "SCALES": [32, 64, 112, 192, 304, 416],
                "WIDTH_OVER_HEIGHT": [1, 2, 3, 4, 6],
                "DROP_WIDEST": 6,
            },
            "HYPER": {"TRUNK": "build_imagenet_resnet_backbone", "TAPS": [], "CHANNELS": 256},
            "ROI": {
                "CHANNELS": 1024,
                "GRIDS": [[3, 3], [7, 7], [3, 8], [3, 11]],
                "MINED_PROPOSALS": 50,
                "MINING_SCALES": [0.7, 1.3],
                "HALF_REGION_WEIGHT": 0.25,
                "GRID_LOSS_WEIGHT": 0.0,
            },
        }
    )
    # Train with the norms' running statistics.
    cfg.MODEL.FROZEN_STATISTICS = False
    # A shipped model or model folder whose weights start this one, as far as they fit.
    cfg.MODEL.GROW_FROM = ""
    cfg.INPUT.TEXT_CROP = _keys(TextCrop())
    cfg.TEST.TEXT = _keys(Search())
    # One share of the samples for each of DATASETS.TRAIN. Without them, sets count by their sizes.
    cfg.DATASETS.TRAIN_SHARES = ()
    # A labelled set to register as source_train, source_val and source_all, with the
    # `format` and `images` of `register_text_dataset` where it needs them.
    cfg.DATASETS.SOURCE = CfgNode({"PATH": "", "FORMAT": "", "IMAGES": ""})
    # Each training process keeps decoded images in memory up to this size.
    cfg.DATALOADER.CACHE_GIB = 2.0
    cfg.SOLVER.OPTIMIZER = "SGD"
    # A `torch.compile` mode for the training step, such as "reduce-overhead"; "" for none.
    cfg.SOLVER.COMPILE = ""
    # The decay, each step, of a running average of the weights; 0 for none.
    cfg.SOLVER.AVERAGE_DECAY = 0.0
    # WarmupExponentialLR multiplies the rate by GAMMA after this many steps.
    cfg.SOLVER.DECAY_PERIOD = 10_000
    # WarmupLinearLR holds the rate until this step, and then lowers it to zero.
    cfg.SOLVER.DECAY_START = 0


def _keys(settings: Any) -> CfgNode:
    """A dataclass's own fields as config keys; its docstring explains them."""
    fields = asdict(settings).items()
    return CfgNode({name.upper(): value for name, value in fields if not isinstance(value, dict)})
