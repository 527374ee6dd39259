# The paper's fine-tuning for MSRA-TD500, after r50_pretrain.yaml.
_BASE_: r50_pretrain.yaml
MODEL: {WEIGHTS: output/lasnet-r50-pretrain/model_final.pth}
DATASETS:
  TRAIN: [td500_trainval]
  TEST: [td500_test]
SOLVER: {MAX_ITER: 50000}
TEST:
  TEXT: {LONG_SIDE: 1024}
OUTPUT_DIR: output/lasnet-r50-td500
