# The shipped `lines` model, set up for fine-tuning. Its card says how it was trained.
_BASE_: recipes/lines.yaml
MODEL: {WEIGHTS: "fen-lasnet://lines", FROZEN_STATISTICS: true}
DATASETS: {TEST: [td500_test]}
DATALOADER: {NUM_WORKERS: 0, CACHE_GIB: 2.0}
SOLVER: {BASE_LR: 0.0006, WEIGHT_DECAY: 0.0, IMS_PER_BATCH: 8, MAX_ITER: 6000, COMPILE: ""}
OUTPUT_DIR: output/lines
