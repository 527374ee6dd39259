# The paper's FEN on ResNet-50, from ImageNet, on one GPU.
_BASE_: ../fen/r101_icdar2013.yaml
MODEL:
  BACKBONE: {PRETRAINED: resnet50.a1_in1k}
  RESNETS: {DEPTH: 50}
  ROI_HEADS: {BATCH_SIZE_PER_IMAGE: 128}
  FEN:
    HYPER: {TAPS: [res4.1, res4.3, res4, res5]}
    ROI: {GRID_LOSS_WEIGHT: 0.5}
INPUT:
  TEXT_CROP: {SIZE: 640, SCALES: [0.5, 1.9], TALLEST_TEXT: 288.0, TURN: 3.0, COLOUR_SHARE: 0.8}
DATASETS:
  TRAIN: [icdar2013_train, icdar2015_train, total_text_train, au_mstr_train, born_digital_train, corpus_signs_train]
  TRAIN_SHARES: [16, 14, 30, 6, 6, 28]
  TEST: [icdar2013_val]
DATALOADER: {NUM_WORKERS: 12, CACHE_GIB: 24.0}
SOLVER:
  OPTIMIZER: Muon
  BASE_LR: 0.0005
  WEIGHT_DECAY: 0.05
  LR_SCHEDULER_NAME: WarmupLinearLR
  WARMUP_ITERS: 200
  IMS_PER_BATCH: 16
  MAX_ITER: 4000
  DECAY_START: 2500
  CHECKPOINT_PERIOD: 1000
  AVERAGE_DECAY: 0.998
OUTPUT_DIR: output/recipe-r50-fen
