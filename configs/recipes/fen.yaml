# FEN on the corpus, from the shipped `fen`. It has not had its full run.
_BASE_: ../fen/small_base.yaml
MODEL:
  GROW_FROM: fen
  FROZEN_STATISTICS: true
  TEXT_FPN: {DEPTHS: [2, 2]}
  ROI_HEADS: {BATCH_SIZE_PER_IMAGE: 128}
  FEN:
    ROI: {GRID_LOSS_WEIGHT: 0.5}
INPUT:
  TEXT_CROP: {SIZE: 512, SCALES: [0.5, 1.9], TALLEST_TEXT: 288.0, PICTURES: 6, CLOSE_SHARE: 0.5}
DATASETS:
  TRAIN:
    [icdar2013_train, icdar2015_train, total_text_train, au_mstr_train, born_digital_train,
     corpus_signs_train, corpus_cartons_train, corpus_crops_train, corpus_backgrounds_train]
  TRAIN_SHARES: [14, 12, 28, 6, 6, 24, 3, 4, 3]
DATALOADER: {CACHE_GIB: 6.0}
SOLVER:
  BASE_LR: 0.0008
  WEIGHT_DECAY: 0.03
  IMS_PER_BATCH: 12
  MAX_ITER: 12000
  DECAY_START: 8000
  AVERAGE_DECAY: 0.998
TEST:
  TEXT: {THRESHOLD: 0.7, FIRST_SIDE: 640}
OUTPUT_DIR: output/recipe-fen
