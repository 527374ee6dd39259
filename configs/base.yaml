# What both models share, where Detectron2's defaults do not suit text.
MODEL:
  BACKBONE: {NAME: TextFPN, FREEZE_AT: 0}
  PIXEL_MEAN: [123.675, 116.28, 103.53]
  PIXEL_STD: [58.395, 57.12, 57.375]
INPUT:
  FORMAT: RGB
  MIN_SIZE_TEST: 0  # The model sizes test images itself: see TEST.TEXT.
  RANDOM_FLIP: none
DATALOADER: {FILTER_EMPTY_ANNOTATIONS: false}
SOLVER:
  AMP: {ENABLED: true}
SEED: 0
VERSION: 2
