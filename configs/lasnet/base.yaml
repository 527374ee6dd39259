# What the small LASNets share. It sets nothing that a model.json is the home of.
_BASE_: ../base.yaml
MODEL:
  META_ARCHITECTURE: LASNet
  BACKBONE: {PRETRAINED: mobilenetv4_conv_small.e2400_r224_in1k}
  TIMM:
    NAME: mobilenetv4_conv_small
    SKIP: [blocks.4]
    FROZEN: [conv_stem, bn1]
  TEXT_FPN:
    BOTTOM_UP: TimmBackbone
    CHANNELS: [32, 64, 96, 128]
    DEPTHS: [1, 2, 2, 1]
  LASNET:
    GEOMETRY_SHRINK: 0.15
    LOSS: {CROSS_ENTROPY: 2.0, ANGLE: 5.0, ANGLE_BY_LENGTH: 0.3, CONFIDENCE: 5.0}
INPUT:
  MAX_SIZE_TRAIN: 1280
  TEXT_CROP:
    SIZE: 320
    SCALES: [0.6, 1.7]
    SCALE_SAMPLING: range
    TEXT_SHARE: 0.8
    TALLEST_TEXT: 112.0
    TURN: 12.0
    ANY_TURN_SHARE: 0.1
    COLOUR_SHARE: 0.8
DATASETS:
  TRAIN: [icdar2015_train, total_text_train, icdar2013_train, scenes_train]
  TRAIN_SHARES: [52, 22, 4, 22]
  TEST: [icdar2015_val]
DATALOADER: {NUM_WORKERS: 0}
SOLVER:
  OPTIMIZER: Muon
  BASE_LR: 0.002
  WEIGHT_DECAY: 0.05
  LR_SCHEDULER_NAME: WarmupLinearLR
  WARMUP_ITERS: 100
  IMS_PER_BATCH: 16
  MAX_ITER: 19000
  CHECKPOINT_PERIOD: 1000
