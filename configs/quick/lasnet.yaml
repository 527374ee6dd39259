# Learns plain generated scenes from random weights, in under a minute and with no download.
_BASE_: ../lasnet/small.yaml
MODEL:
  BACKBONE: {PRETRAINED: ""}
  TIMM: {NAME: mobilenetv4_conv_small_050, SKIP: [blocks.3, blocks.4], FROZEN: []}
  TEXT_FPN:
    IN_FEATURES: [res2, res3, res4]
    CHANNELS: [32, 32, 48]
    DEPTHS: [1, 1, 1]
INPUT:
  TEXT_CROP: {SIZE: 128, SCALES: [0.9, 1.1], TURN: 0.0, ANY_TURN_SHARE: 0.0, COLOUR_SHARE: 0.0}
DATASETS:
  TRAIN: [synthetic_train]
  TRAIN_SHARES: []
  TEST: [synthetic_val]
SOLVER: {BASE_LR: 0.01, WARMUP_ITERS: 10, IMS_PER_BATCH: 8, MAX_ITER: 250}
TEST:
  TEXT: {THRESHOLD: 0.7, LONG_SIDE: 320}
OUTPUT_DIR: output/quick-lasnet
