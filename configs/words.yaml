# The shipped `words` model. Its card says how it was trained.
_BASE_: lasnet/small_settle.yaml
MODEL: {WEIGHTS: "fen-lasnet://words"}
DATASETS: {TEST: [icdar2015_test]}
OUTPUT_DIR: output/words
