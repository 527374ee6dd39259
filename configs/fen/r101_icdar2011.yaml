# The paper's model on ICDAR 2011. ICDAR 2013 is left out: the two sets share photos.
_BASE_: r101_icdar2013.yaml
DATASETS:
  TRAIN: [icdar2011_trainval, icdar2015_trainval, total_text_trainval]
  TEST: [icdar2011_test]
OUTPUT_DIR: output/fen-r101-icdar2011
