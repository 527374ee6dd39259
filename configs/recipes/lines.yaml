# How `lines` is trained, on one GPU. Lines are long, so the coarse levels are deeper.
_BASE_: words.yaml
MODEL:
  TEXT_FPN: {CHANNELS: [32, 64, 96, 128], DEPTHS: [1, 2, 3, 3]}
INPUT:
  MAX_SIZE_TRAIN: 1024
  TEXT_CROP: {SIZE: 576, SCALES: [0.5, 1.5], TALLEST_TEXT: 144.0, TURN: 20.0, ANY_TURN_SHARE: 0.25}
DATASETS:
  TRAIN: [td500_train, total_text_lines_train, icdar2013_lines_train, icdar2015_lines_train, line_scenes_train]
  TRAIN_SHARES: [30, 17, 8, 10, 35]
  TEST: [td500_val]
DATALOADER: {NUM_WORKERS: 12, CACHE_GIB: 5.0}
SOLVER: {MAX_ITER: 13270}
TEST:
  TEXT: {THRESHOLD: 0.82, FIRST_SIDE: 576}
OUTPUT_DIR: output/recipe-lines
