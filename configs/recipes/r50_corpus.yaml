# The paper's LASNet from ImageNet, on one GPU, with the corpus in place of MLT.
_BASE_: ../lasnet/r50_pretrain.yaml
MODEL:
  LASNET:
    LOSS: {CROSS_ENTROPY: 2.0, MERGED: 1.0}
    DECODING: {AVERAGE_LOGITS: true}
    LAFS: {SOFTNESS: 0.04}
INPUT:
  TEXT_CROP:
    SCALE_SAMPLING: range
    SCALES: [0.7, 2.4]
    TALLEST_TEXT: 200.0
    TURN: 12.0
    COLOUR_SHARE: 0.75
    PICTURES: 10
    CLOSE_SHARE: 0.6
DATASETS:
  TRAIN:
    [icdar2015_train, total_text_train, icdar2013_train, au_mstr_train, corpus_signs_train,
     corpus_pages_train, corpus_backgrounds_train]
  TRAIN_SHARES: [36, 24, 3, 5, 24, 5, 3]
  TEST: [icdar2015_val]
DATALOADER: {NUM_WORKERS: 12, CACHE_GIB: 24.0}
SOLVER:
  OPTIMIZER: Muon
  WEIGHT_DECAY: 0.05
  LR_SCHEDULER_NAME: WarmupLinearLR
  WARMUP_ITERS: 200
  MAX_ITER: 6000
  DECAY_START: 4500
  CHECKPOINT_PERIOD: 1000
  AVERAGE_DECAY: 0.998
TEST:
  TEXT: {LONG_SIDE: 2048, THRESHOLD: 0.9}
OUTPUT_DIR: output/recipe-r50-corpus
