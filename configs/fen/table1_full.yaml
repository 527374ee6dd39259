# Table 1, "FEN". As in the paper, the trunk's last stage is dilated and no pyramid fuses it, and
# the second stage learns from every proposal, however few are text.
_BASE_: small.yaml
MODEL:
  TIMM: {OUTPUT_STRIDE: 16}
  RPN: {IN_FEATURES: [res4]}
  ROI_HEADS: {BATCH_SIZE_PER_IMAGE: 300, POSITIVE_FRACTION: 1.0, PROPOSAL_APPEND_GT: false}
  FEN:
    HYPER:
      TRUNK: build_imagenet_timm_backbone
      TAPS: [model.blocks.2.1, model.blocks.2.3, res4, res5]
DATASETS:
  TRAIN: [icdar2013_train, icdar2015_train, total_text_train, corpus_signs_train]
  TEST: [icdar2013_val, born_digital_val, au_mstr_val]
SOLVER: {IMS_PER_BATCH: 16, MAX_ITER: 6000, DECAY_START: 3000, AVERAGE_DECAY: 0.995}
TEST: {EVAL_PERIOD: 1000}
OUTPUT_DIR: output/fen-table1-full
