# Follows small_refine.yaml at step 3,000, with many more turned crops, above all of dense print.
_BASE_: small_refine.yaml
MODEL: {WEIGHTS: output/lasnet-small-refine/model_0002999.pth}
INPUT:
  TEXT_CROP: {ANY_TURN_SHARE: 0.4}
DATASETS:
  TRAIN_SHARES: [36, 20, 4, 32, 8]
SOLVER: {BASE_LR: 0.0003, WARMUP_ITERS: 20, MAX_ITER: 1200, CHECKPOINT_PERIOD: 200}
SEED: 1
OUTPUT_DIR: output/lasnet-small-turn
