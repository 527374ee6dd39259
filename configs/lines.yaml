# The shipped `lines` model: the network of `words`, read at its other level.
_BASE_: words.yaml
MODEL: {WEIGHTS: fen-lasnet://lines}
DATASETS:
  TRAIN: [td500_train, total_text_train, sroie_train]
  TRAIN_SHARES: [1, 1, 1]
  TEST: [td500_test]
OUTPUT_DIR: output/lines
