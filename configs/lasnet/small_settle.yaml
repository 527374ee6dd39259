# The last stage of `words`. Refining teaches turned text, but also to report any text-like blur.
# Averaging with the weights from before it, as the card shows, wins the precision back.
_BASE_: small_refine.yaml
MODEL:
  WEIGHTS: output/averaged.pth
  LASNET:
    LAFS: {SOFTNESS: 0.04}  # As in LOSS.MERGED
INPUT:
  TEXT_CROP: {ANY_TURN_SHARE: 0.35}
DATASETS:
  TRAIN_SHARES: [52, 18, 4, 18, 8]
SOLVER: {BASE_LR: 0.00015, WARMUP_ITERS: 20, MAX_ITER: 500}
TEST:
  TEXT: {THRESHOLD: 0.83}
SEED: 2
OUTPUT_DIR: output/lasnet-small-settle
