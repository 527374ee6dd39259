# How the shipped `lines` was trained, on one GPU.
_BASE_: ../lines.yaml
MODEL:
  WEIGHTS: ""
  FROZEN_STATISTICS: false
  LASNET:
    LAFS: {TOP_K: 4}
DATASETS: {TEST: [td500_val]}
DATALOADER: {NUM_WORKERS: 12, CACHE_GIB: 5.0}
SOLVER: {BASE_LR: 0.002, WEIGHT_DECAY: 0.05, IMS_PER_BATCH: 32, MAX_ITER: 13270, COMPILE: reduce-overhead}
TEST:
  TEXT: {THRESHOLD: 0.82, FIRST_SIDE: 576}
OUTPUT_DIR: output/recipe-lines
