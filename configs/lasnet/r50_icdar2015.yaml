# The paper's fine-tuning for ICDAR 2015, after r50_pretrain.yaml.
_BASE_: r50_pretrain.yaml
MODEL: {WEIGHTS: output/lasnet-r50-pretrain/model_final.pth}
DATASETS:
  TRAIN: [icdar2015_trainval, mlt2017_trainval]
  TEST: [icdar2015_test]
SOLVER: {MAX_ITER: 50000}
TEST:
  TEXT: {LONG_SIDE: 2048}
OUTPUT_DIR: output/lasnet-r50-icdar2015
