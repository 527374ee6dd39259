# The shipped `words` model. lasnet/small.yaml is how it was trained.
_BASE_: lasnet/small.yaml
MODEL: {WEIGHTS: "fen-lasnet://words"}
DATASETS: {TEST: [icdar2015_test]}
OUTPUT_DIR: output/words
