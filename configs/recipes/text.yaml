# The network of `words` and `lines`, from ImageNet weights.
# docs/training.md says how to build its corpus and run it, on CPUs or a GPU.
_BASE_: ../lasnet/two_levels.yaml
MODEL:
  LASNET:
    DECODING: {AVERAGE_LOGITS: true, LINK_IOU: 0.45, GROUP_IOU: 0.33}
    LAFS: {SOFTNESS: 0.04, REACH: 1.0}
INPUT:
  TEXT_CROP: {CLOSE_SHARE: 0.7}
DATASETS:
  TRAIN:
    [icdar2015_train, total_text_train, td500_train, icdar2013_train, au_mstr_train, born_digital_train,
     corpus_receipts_train, corpus_pdf_pages_train, corpus_scans_train, corpus_cartons_train,
     corpus_backgrounds_train, corpus_signs_train, corpus_pages_train, corpus_crops_train]
  TRAIN_SHARES: [20, 18, 5, 3, 3, 1, 7, 8, 4, 1, 3, 12, 12, 3]
  TEST: [icdar2015_val, total_text_val, td500_val, sroie_val]
DATALOADER: {CACHE_GIB: 6.0, TWIN_SHARE: 0.3}
SOLVER:
  BASE_LR: 0.0008
  WEIGHT_DECAY: 0.03
  WARMUP_ITERS: 300
  IMS_PER_BATCH: 12
  # 340 billion pixels. Until the decay, a run can go on from its weights alone.
  MAX_ITER: 108000
  DECAY_START: 64000
  CHECKPOINT_PERIOD: 500
  AVERAGE_DECAY: 0.998
TEST:
  EVAL_PERIOD: 4000
  TEXT: {THRESHOLD: 0.9, FIRST_SIDE: 440, ZOOM: 1.0, TEXT_HEIGHTS: [14, 32, 80]}
OUTPUT_DIR: output/recipe-text
