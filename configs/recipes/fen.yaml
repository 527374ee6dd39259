# FEN on the corpus, from the trunk and the coarse pyramid levels of `words`.
_BASE_: ../fen/small_base.yaml
MODEL:
  GROW_FROM: words
  FROZEN_STATISTICS: true
  TEXT_FPN: {CHANNELS: [128, 192], DEPTHS: [4, 4]}
  ROI_HEADS: {BATCH_SIZE_PER_IMAGE: 128}
  FEN:
    ROI: {GRID_LOSS_WEIGHT: 0.5}
INPUT:
  TEXT_CROP:
    SIZE: 512
    SCALES: [0.45, 2.0]
    TALLEST_TEXT: 320.0
    TURN: 4.0
    PICTURES: 6
    CLOSE_SHARE: 0.4
    SPOIL_PHOTOS: true
DATASETS:
  TRAIN:
    [icdar2013_train, icdar2015_train, total_text_train, au_mstr_train, born_digital_train,
     corpus_signs_train, corpus_crops_train, corpus_backgrounds_train]
  TRAIN_SHARES: [14, 12, 30, 6, 6, 24, 4, 4]
DATALOADER: {CACHE_GIB: 6.0}
SOLVER:
  BASE_LR: 0.0004
  WEIGHT_DECAY: 0.03
  IMS_PER_BATCH: 10
  MAX_ITER: 24000
  DECAY_START: 14000
  CHECKPOINT_PERIOD: 500
  AVERAGE_DECAY: 0.995
TEST:
  TEXT: {THRESHOLD: 0.7, FIRST_SIDE: 640}
OUTPUT_DIR: output/recipe-fen
