# The shipped `fen` model, to score or to fine-tune. Its model.json has the inference settings.
_BASE_: fen/small_base.yaml
MODEL:
  WEIGHTS: fen-lasnet://fen
  FROZEN_STATISTICS: true
  TIMM: {FROZEN: []}
  TEXT_FPN: {DEPTHS: [2, 2]}
  ROI_HEADS: {BATCH_SIZE_PER_IMAGE: 128}
  FEN:
    HYPER:
      TAPS: [bottom_up.model.blocks.2.1, bottom_up.model.blocks.2.3, bottom_up.model.blocks.2.5, output.0.0]
    ROI: {GRID_LOSS_WEIGHT: 0.5, HALF_REGION_VETO: 0.0, HALF_REGION_WEIGHT: 0.25}
INPUT:
  TEXT_CROP: {SIZE: 640, SCALES: [0.5, 1.9], TALLEST_TEXT: 288.0, TURN: 4.0, COLOUR_SHARE: 0.9}
DATASETS:
  TRAIN_SHARES: [16, 16, 36, 32]
  TEST: [icdar2013_test]
SOLVER:
  BASE_LR: 0.0006
  WEIGHT_DECAY: 0.0
  MAX_ITER: 6000
  WARMUP_ITERS: 200
  CHECKPOINT_PERIOD: 2000
  AVERAGE_DECAY: 0.998
OUTPUT_DIR: output/fen
