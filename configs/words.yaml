# The shipped `words` model, to score or to fine-tune. Its model.json has the inference settings.
_BASE_: lasnet/base.yaml
MODEL:
  WEIGHTS: fen-lasnet://words
  FROZEN_STATISTICS: true
  LASNET:
    LOSS: {ANGLE_BY_LENGTH: 0.5, MERGED: 1.5}
INPUT:
  TEXT_CROP: {SIZE: 512, SCALES: [0.65, 1.7], TEXT_SHARE: 0.9, TALLEST_TEXT: 144.0, TURN: 15.0, ANY_TURN_SHARE: 0.35}
DATASETS:
  TRAIN: [icdar2015_train, total_text_train, icdar2013_train, scenes_train, prose_train]
  TRAIN_SHARES: [52, 18, 4, 18, 8]
  TEST: [icdar2015_test]
SOLVER: {BASE_LR: 0.00015, WEIGHT_DECAY: 0.0, WARMUP_ITERS: 20, IMS_PER_BATCH: 8, MAX_ITER: 500}
SEED: 2
OUTPUT_DIR: output/words
