# A word detector in one run on a GPU.
_BASE_: ../lasnet/small.yaml
MODEL:
  TIMM: {FROZEN: []}
  LASNET:
    LOSS: {ANGLE_BY_LENGTH: 0.5, CONFIDENCE: 10.0}
INPUT:
  TEXT_CROP:
    SIZE: 640
    SCALES: [0.6, 1.9]
    TEXT_SHARE: 0.85
    TALLEST_TEXT: 176.0
    TURN: 15.0
    ANY_TURN_SHARE: 0.15
    COLOUR_SHARE: 0.9
DATASETS:
  TRAIN: [icdar2015_train, total_text_train, icdar2013_train, scenes_train, prose_train]
  TRAIN_SHARES: [36, 24, 4, 33, 3]
  TEST: [icdar2015_val]
DATALOADER: {NUM_WORKERS: 12, CACHE_GIB: 6.0}
SOLVER:
  IMS_PER_BATCH: 32
  MAX_ITER: 17280
  WARMUP_ITERS: 200
  CHECKPOINT_PERIOD: 2000
  AVERAGE_DECAY: 0.998
  COMPILE: reduce-overhead
TEST:
  EVAL_PERIOD: 0
  TEXT: {THRESHOLD: 0.8, FIRST_SIDE: 720}
OUTPUT_DIR: output/recipe-words
