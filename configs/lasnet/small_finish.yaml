# Takes over from small.yaml at step 12,000. Small crops train fast, but the network never sees a
# place far from their zero padding, and fails in the middle of a dense page. Large crops mend that.
# A batch holds too few of them for its statistics, so the norms keep their running ones.
_BASE_: small.yaml
MODEL:
  WEIGHTS: output/lasnet-small/model_0011999.pth
  FROZEN_STATISTICS: true
  LASNET:
    LOSS: {ANGLE_BY_LENGTH: 0.5}
INPUT:
  TEXT_CROP: {SIZE: 576, SCALES: [0.7, 1.6], TEXT_SHARE: 0.9, TALLEST_TEXT: 144.0, ANY_TURN_SHARE: 0.15}
DATASETS:
  TRAIN: [icdar2015_train, total_text_train, icdar2013_train, scenes_train, prose_train]
  TRAIN_SHARES: [50, 20, 4, 21, 5]
SOLVER: {BASE_LR: 0.0006, WEIGHT_DECAY: 0.0, WARMUP_ITERS: 50, IMS_PER_BATCH: 8, MAX_ITER: 6000}
TEST:
  EVAL_PERIOD: 0
  TEXT: {THRESHOLD: 0.82}
OUTPUT_DIR: output/lasnet-small-finish
