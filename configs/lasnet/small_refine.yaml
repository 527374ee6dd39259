# Follows small_finish.yaml. It trains the box that LAFS merges, beside each location's own, and
# sees more turned text and more kinds of picture.
_BASE_: small_finish.yaml
MODEL:
  WEIGHTS: output/lasnet-small-finish/model_final.pth
  LASNET:
    LOSS: {MERGED: 1.5}
INPUT:
  TEXT_CROP: {SIZE: 512, SCALES: [0.65, 1.7], TURN: 15.0, ANY_TURN_SHARE: 0.22}
DATASETS:
  TRAIN_SHARES: [40, 24, 4, 28, 4]
SOLVER: {MAX_ITER: 11000}
TEST:
  TEXT: {FIRST_SIDE: 720}
OUTPUT_DIR: output/lasnet-small-refine
