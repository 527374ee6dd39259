# What the FENs for CPUs share. In place of a dilated res5, a two-level pyramid brings the
# trunk's last stage to stride 16.
_BASE_: base.yaml
MODEL:
  BACKBONE: {PRETRAINED: mobilenetv4_conv_small.e2400_r224_in1k}
  TIMM:
    NAME: mobilenetv4_conv_small
    SKIP: [blocks.4]
    FROZEN: [conv_stem, bn1]
  TEXT_FPN:
    BOTTOM_UP: TimmBackbone
    IN_FEATURES: [res4, res5]
    CHANNELS: [128, 128]
    DEPTHS: [1, 1]
  RPN: {IN_FEATURES: [p4], PRE_NMS_TOPK_TRAIN: 600, PRE_NMS_TOPK_TEST: 1000}
  ROI_HEADS: {BATCH_SIZE_PER_IMAGE: 96}
  FEN:
    NORM: BN
    RPN_CHANNELS: 96
    HYPER:
      TRUNK: TextFPN
      TAPS: [bottom_up.model.blocks.2.1, bottom_up.model.blocks.2.3, bottom_up.model.blocks.2.5, p4]
      CHANNELS: 48
    ROI: {CHANNELS: 128}
INPUT:
  MAX_SIZE_TRAIN: 1280
  TEXT_CROP:
    SIZE: 448
    SCALES: [0.6, 1.7]
    SCALE_SAMPLING: range
    TEXT_SHARE: 0.9
    TALLEST_TEXT: 160.0
    TURN: 3.0
    COLOUR_SHARE: 0.8
DATASETS:
  TRAIN: [icdar2013_train, icdar2015_train, total_text_train, scenes_train]
  TRAIN_SHARES: [25, 15, 35, 25]
  TEST: [icdar2013_val]
DATALOADER: {NUM_WORKERS: 0}
SOLVER:
  OPTIMIZER: Muon
  BASE_LR: 0.002
  WEIGHT_DECAY: 0.05
  LR_SCHEDULER_NAME: WarmupLinearLR
  WARMUP_ITERS: 100
  IMS_PER_BATCH: 8
  MAX_ITER: 10000
  CHECKPOINT_PERIOD: 1000
