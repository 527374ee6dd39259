# The shipped `fen` model, set up for fine-tuning. Its card says how it was trained.
_BASE_: recipes/fen.yaml
MODEL: {WEIGHTS: "fen-lasnet://fen", FROZEN_STATISTICS: true}
DATASETS: {TEST: [icdar2013_test]}
DATALOADER: {NUM_WORKERS: 0, CACHE_GIB: 2.0}
SOLVER: {BASE_LR: 0.0006, WEIGHT_DECAY: 0.0, IMS_PER_BATCH: 8, MAX_ITER: 6000, COMPILE: ""}
OUTPUT_DIR: output/fen
