# The shipped `words` model, to score or to fine-tune. Its model.json has the inference settings.
_BASE_: lasnet/two_levels.yaml
MODEL: {WEIGHTS: fen-lasnet://words}
DATASETS:
  TRAIN: [icdar2015_train, total_text_train, icdar2013_train]
  TRAIN_SHARES: [10, 9, 1]
  TEST: [icdar2015_test]
SOLVER: {BASE_LR: 0.00015, WEIGHT_DECAY: 0.0, WARMUP_ITERS: 20, IMS_PER_BATCH: 8, MAX_ITER: 500}
OUTPUT_DIR: output/words
