# The paper's protocol for ICDAR 2015, from the shipped `words`: fine-tune there, and test enlarged.
_BASE_: text.yaml
MODEL: {WEIGHTS: fen-lasnet://words}
INPUT:
  TEXT_CROP:
    SCALE_SAMPLING: range
    SCALES: [0.9, 2.2]
    ANY_TURN_SHARE: 0.02
    CLOSE_SHARE: 0.5
    SPOIL_PHOTOS: true
DATASETS:
  TRAIN: [icdar2015_train, total_text_train]
  TRAIN_SHARES: [9, 1]
  TEST: [icdar2015_val]
SOLVER: {BASE_LR: 0.0004, MAX_ITER: 3000, DECAY_START: 1000}
TEST:
  EVAL_PERIOD: 500
  TEXT: {LONG_SIDE: 2048, THRESHOLD: 0.86}
OUTPUT_DIR: output/recipe-icdar2015
