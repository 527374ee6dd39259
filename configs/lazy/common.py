"""What both models share, under the names that Detectron2's lazyconfig_train_net.py reads."""

import torch
from detectron2.config import LazyCall as L
from detectron2.data import (
    build_detection_test_loader,
    build_detection_train_loader,
    get_detection_dataset_dicts,
)
from detectron2.solver import WarmupParamScheduler, get_default_optimizer_params
from fvcore.common.param_scheduler import LinearParamScheduler

from fen_lasnet_d2 import TextEvaluator, TextMapper
from fen_lasnet_d2.data.augmentation import TextCrop
from fen_lasnet_d2.modeling import TimmBackbone

imagenet = {"pixel_mean": [123.675, 116.28, 103.53], "pixel_std": [58.395, 57.12, 57.375]}

mobilenet = L(TimmBackbone)(
    name="mobilenetv4_conv_small", skip=["blocks.4"], frozen=["conv_stem", "bn1"]
)

dataloader = {
    "train": L(build_detection_train_loader)(
        dataset=L(get_detection_dataset_dicts)(names="icdar2015_train", filter_empty=False),
        mapper=L(TextMapper)(
            crop=L(TextCrop)(scale_sampling="range", text_share=0.9, colour_share=0.8),
            longest_side=1280,
            rotated=True,
        ),
        total_batch_size=8,
        aspect_ratio_grouping=False,  # The crops are square.
        num_workers=2,
    ),
    "test": L(build_detection_test_loader)(
        dataset=L(get_detection_dataset_dicts)(names="icdar2015_val", filter_empty=False),
        mapper=L(TextMapper)(),
        num_workers=2,
    ),
    "evaluator": L(TextEvaluator)(dataset_name="${..test.dataset.names}"),
}

optimizer = L(torch.optim.AdamW)(
    params=L(get_default_optimizer_params)(weight_decay_norm=0.0), lr=1e-3, weight_decay=0.05
)

lr_multiplier = L(WarmupParamScheduler)(
    scheduler=L(LinearParamScheduler)(start_value=1.0, end_value=0.0),
    warmup_factor=0.001,
    warmup_length=0.01,
)

train = {
    "output_dir": "output",
    "init_checkpoint": "",
    "max_iter": 10_000,
    "amp": {"enabled": False},  # Detectron2's mixed precision refuses the CPU.
    "ddp": {"broadcast_buffers": False, "find_unused_parameters": False, "fp16_compression": False},
    "checkpointer": {"period": 1000, "max_to_keep": 100},
    "eval_period": 1000,
    "log_period": 20,
    "device": "cuda" if torch.cuda.is_available() else "cpu",
}
