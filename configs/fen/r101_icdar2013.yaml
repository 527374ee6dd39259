# The paper's model. It gives no schedule, so this is R-FCN's usual one. Its 4,000 extra photos
# are not public; the other word-level sets stand in for them.
_BASE_: base.yaml
MODEL:
  BACKBONE: {PRETRAINED: resnet101.a1_in1k, FREEZE_AT: 2}
  RESNETS:
    DEPTH: 101
    STRIDE_IN_1X1: false
    RES5_DILATION: 2
    OUT_FEATURES: [res4, res5]
  FEN:
    HYPER: {TAPS: [res4.7, res4.15, res4.22, res5]}
INPUT:
  MAX_SIZE_TRAIN: 1280
  TEXT_CROP: {SIZE: 720, SCALES: [0.6, 1.2], SCALE_SAMPLING: range}
DATASETS:
  TRAIN: [icdar2013_trainval, icdar2015_trainval, total_text_trainval]
  TRAIN_SHARES: [2, 1, 1]
  TEST: [icdar2013_test]
SOLVER: {IMS_PER_BATCH: 1, BASE_LR: 0.001, WEIGHT_DECAY: 0.0005, STEPS: [80000], MAX_ITER: 110000}
TEST:
  TEXT: {SHORT_SIDES: [720], THRESHOLD: 0.6}
OUTPUT_DIR: output/fen-r101-icdar2013
