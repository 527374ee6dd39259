DATALOADER: {CACHE_GIB: 6.0, FILTER_EMPTY_ANNOTATIONS: false, NUM_WORKERS: 0, TWIN_SHARE: 0.3}
DATASETS:
  SOURCE: {FORMAT: '', IMAGES: '', PATH: ''}
  TEST: [icdar2015_val, total_text_val, td500_val, sroie_val]
  TRAIN: [icdar2015_train, total_text_train, td500_train, icdar2013_train, au_mstr_train,
    born_digital_train, corpus_receipts_train, corpus_pdf_pages_train, corpus_scans_train,
    corpus_cartons_train, corpus_backgrounds_train, corpus_signs_train, corpus_pages_train,
    corpus_crops_train]
  TRAIN_SHARES: [20, 18, 5, 3, 3, 1, 7, 8, 4, 1, 3, 12, 12, 3]
INPUT:
  FORMAT: RGB
  MAX_SIZE_TRAIN: 2400
  MIN_SIZE_TEST: 0
  RANDOM_FLIP: none
  TEXT_CROP:
    ANY_TURN_SHARE: 0.12
    CLOSE_SHARE: 0.7
    COLOUR_SHARE: 0.75
    PICTURES: 13
    SCALES: [0.06, 3.0]
    SCALE_SAMPLING: height
    SIZE: 512
    SLANT: 0.15
    TALLEST_TEXT: 0.0
    TEXT_SHARE: 0.82
    TURN: 12.0
MODEL:
  BACKBONE: {FREEZE_AT: 0, NAME: TextFPN, PRETRAINED: mobilenetv4_conv_small.e2400_r224_in1k}
  FEN:
    ANCHORS:
      DROP_WIDEST: 6
      SCALES: [32, 64, 112, 192, 304, 416]
      WIDTH_OVER_HEIGHT: [1, 2, 3, 4, 6]
    HYPER:
      CHANNELS: 256
      TAPS: []
      TRUNK: build_imagenet_resnet_backbone
    KEEP_LIKELY_PROPOSALS: true
    LOSS_OVER_MATCHED: true
    NORM: ''
    ROI:
      CHANNELS: 1024
      GRIDS:
      - [3, 3]
      - [7, 7]
      - [3, 8]
      - [3, 11]
      GRID_LOSS_WEIGHT: 0.0
      HALF_REGION_VETO: 0.0
      HALF_REGION_WEIGHT: 0.0
      MINED_PROPOSALS: 50
      MINING_SCALES: [0.7, 1.3]
    RPN_CHANNELS: 512
  FROZEN_STATISTICS: true
  GROW_FROM: ''
  LASNET:
    CHANNELS: 48
    CROWDING: 0.85
    GEOMETRY_SHRINK: 0.25
    IN_FEATURES: [p2, p3, p4]
    LEVELS: [words, lines]
    LOSS: {ANGLE: 5.0, ANGLE_BY_LENGTH: 0.3, AXIS: 0.5, CONFIDENCE: 5.0, CROSS_ENTROPY: 2.0,
      DIRECTION: 0.4, ENDS: 1.0, GEOMETRY: 1.0, MERGED: 1.0, OFF_TEXT: 0.0, REACH: 1.0,
      SIZE: 0.12}
    NORM: BN
    SCORE_SHRINK: 0.25
    TOWER_CHANNELS: 64
    TRUE_CONFIDENCE: false
  META_ARCHITECTURE: LASNet
  PIXEL_MEAN: [123.675, 116.28, 103.53]
  PIXEL_STD: [58.395, 57.12, 57.375]
  TEXT_FPN:
    BOTTOM_UP: TimmBackbone
    CHANNELS: [32, 64, 128, 192]
    DEPTHS: [1, 3, 4, 4]
    IN_FEATURES: [res2, res3, res4, res5]
    NORM: BN
  TIMM:
    FROZEN: [conv_stem, bn1]
    NAME: mobilenetv4_conv_small
    OUTPUT_STRIDE: 0
    SKIP: [blocks.4]
  UPRIGHT_BOXES: false
SEED: 0
SOLVER:
  AMP: {ENABLED: true}
  AVERAGE_DECAY: 0.998
  BASE_LR: 0.0008
  CHECKPOINT_PERIOD: 500
  COMPILE: ''
  DECAY_PERIOD: 10000
  DECAY_START: 64000
  IMS_PER_BATCH: 12
  LR_SCHEDULER_NAME: WarmupLinearLR
  MAX_ITER: 108000
  OPTIMIZER: Muon
  WARMUP_ITERS: 300
  WEIGHT_DECAY: 0.03
TEST: {EVAL_PERIOD: 4000}
VERSION: 2
