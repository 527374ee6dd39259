# Learns plain generated scenes from random weights, in under a minute and with no download.
_BASE_: ../fen/small.yaml
MODEL:
  BACKBONE: {PRETRAINED: ""}
  TIMM: {NAME: mobilenetv4_conv_small_050, SKIP: [blocks.3, blocks.4], FROZEN: []}
  TEXT_FPN: {IN_FEATURES: [res4], CHANNELS: [64], DEPTHS: [1]}
  RPN: {PRE_NMS_TOPK_TRAIN: 200, POST_NMS_TOPK_TRAIN: 60}
  ROI_HEADS: {BATCH_SIZE_PER_IMAGE: 32}
  FEN:
    RPN_CHANNELS: 48
    HYPER: {CHANNELS: 16}
    ROI: {CHANNELS: 48, MINED_PROPOSALS: 15}
INPUT:
  TEXT_CROP: {SIZE: 160, SCALES: [0.9, 1.1], TURN: 0.0, COLOUR_SHARE: 0.0}
DATASETS:
  TRAIN: [synthetic_train]
  TRAIN_SHARES: []
  TEST: [synthetic_val]
SOLVER: {BASE_LR: 0.01, WARMUP_ITERS: 10, IMS_PER_BATCH: 6, MAX_ITER: 250}
TEST:
  TEXT: {SHORT_SIDES: [256]}
OUTPUT_DIR: output/quick-fen
