# One LASNet for words and lines, with curves, direction and the map of text sizes.
# docs/training.md says how to build its corpus and run it, on CPUs or a GPU.
_BASE_: ../base.yaml
MODEL:
  META_ARCHITECTURE: LASNet
  GROW_FROM: lines
  # A batch mixes too few pictures of too many kinds to have statistics of its own.
  FROZEN_STATISTICS: true
  TIMM:
    NAME: mobilenetv4_conv_small
    SKIP: [blocks.4]
    FROZEN: [conv_stem, bn1]
  TEXT_FPN:
    BOTTOM_UP: TimmBackbone
    CHANNELS: [32, 64, 128, 192]
    DEPTHS: [1, 3, 4, 4]
  LASNET:
    LEVELS: [words, lines]
    CHANNELS: 48
    TOWER_CHANNELS: 64
    # As SCORE_SHRINK, so that the merged box learns from the locations that decoding will use.
    GEOMETRY_SHRINK: 0.25
    # Street photos have few words each, and are the hardest. Pages would leave them no say.
    CROWDING: 0.85
    LOSS:
      CROSS_ENTROPY: 2.0
      ANGLE: 5.0
      ANGLE_BY_LENGTH: 0.3
      CONFIDENCE: 5.0
      MERGED: 1.0
      ENDS: 1.0
      REACH: 1.0
      OFF_TEXT: 0.0
      # Higher, the noise of these two would outweigh the boxes in the trunk's gradient.
      DIRECTION: 0.4
      SIZE: 0.12
    DECODING: {AVERAGE_LOGITS: true, LINK_IOU: 0.45, GROUP_IOU: 0.33}
    LAFS: {SOFTNESS: 0.04, REACH: 1.0}
INPUT:
  MAX_SIZE_TRAIN: 2400
  TEXT_CROP:
    SIZE: 512
    SCALE_SAMPLING: height
    SCALES: [0.06, 3.0]
    PICTURES: 13
    CLOSE_SHARE: 0.7
    TEXT_SHARE: 0.82
    TURN: 12.0
    ANY_TURN_SHARE: 0.12
    SLANT: 0.15
    COLOUR_SHARE: 0.75
DATASETS:
  TRAIN:
    [icdar2015_train, total_text_train, td500_train, icdar2013_train, au_mstr_train, born_digital_train,
     corpus_receipts_train, corpus_pdf_pages_train, corpus_scans_train, corpus_cartons_train,
     corpus_backgrounds_train, corpus_signs_train, corpus_pages_train, corpus_crops_train]
  TRAIN_SHARES: [21, 18, 4, 2, 3, 1, 7, 9, 4, 1, 3, 12, 12, 3]
  TEST: [icdar2015_val, total_text_val, td500_val, sroie_val]
DATALOADER: {NUM_WORKERS: 0, CACHE_GIB: 7.0, TWIN_SHARE: 0.3}
SOLVER:
  OPTIMIZER: Muon
  BASE_LR: 0.0008
  WEIGHT_DECAY: 0.03
  LR_SCHEDULER_NAME: WarmupLinearLR
  WARMUP_ITERS: 100
  IMS_PER_BATCH: 12
  # 208 billion pixels. Until the decay, a run can go on from its weights alone.
  MAX_ITER: 66000
  DECAY_START: 52000
  CHECKPOINT_PERIOD: 500
  AVERAGE_DECAY: 0.998
TEST:
  EVAL_PERIOD: 4000
  TEXT: {THRESHOLD: 0.9, FIRST_SIDE: 440, ZOOM: 1.0, TEXT_HEIGHTS: [14, 32, 80]}
OUTPUT_DIR: output/recipe-text
