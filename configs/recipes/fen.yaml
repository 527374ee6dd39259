# How the shipped `fen` was trained, on one GPU.
_BASE_: ../fen.yaml
MODEL: {WEIGHTS: "", FROZEN_STATISTICS: false}
DATASETS: {TEST: [icdar2013_val]}
DATALOADER: {NUM_WORKERS: 12, CACHE_GIB: 6.0}
SOLVER: {BASE_LR: 0.002, WEIGHT_DECAY: 0.05, IMS_PER_BATCH: 32, MAX_ITER: 9800, COMPILE: reduce-overhead}
TEST:
  TEXT: {THRESHOLD: 0.6, FIRST_SIDE: 640}
OUTPUT_DIR: output/recipe-fen
