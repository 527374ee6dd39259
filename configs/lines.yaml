# The shipped `lines` model, to score or to fine-tune. Its model.json has the inference settings.
_BASE_: lasnet/base.yaml
MODEL:
  WEIGHTS: fen-lasnet://lines
  FROZEN_STATISTICS: true
  TIMM: {FROZEN: []}
  TEXT_FPN: {DEPTHS: [1, 2, 3, 3]}  # Lines are long, so the coarse levels are deeper.
  LASNET:
    LOSS: {ANGLE_BY_LENGTH: 0.5, CONFIDENCE: 10.0}
INPUT:
  MAX_SIZE_TRAIN: 1024
  TEXT_CROP:
    SIZE: 576
    SCALES: [0.5, 1.5]
    TEXT_SHARE: 0.85
    TALLEST_TEXT: 144.0
    TURN: 20.0
    ANY_TURN_SHARE: 0.25
    COLOUR_SHARE: 0.9
DATASETS:
  TRAIN: [td500_train, total_text_lines_train, icdar2013_lines_train, icdar2015_lines_train, line_scenes_train]
  TRAIN_SHARES: [30, 17, 8, 10, 35]
  TEST: [td500_test]
SOLVER:
  BASE_LR: 0.0006
  WEIGHT_DECAY: 0.0
  WARMUP_ITERS: 200
  IMS_PER_BATCH: 8
  MAX_ITER: 6000
  CHECKPOINT_PERIOD: 2000
  AVERAGE_DECAY: 0.998
OUTPUT_DIR: output/lines
