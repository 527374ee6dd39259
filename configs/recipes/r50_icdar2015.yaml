# The fine-tuning of lasnet/r50_icdar2015.yaml, after r50_corpus.yaml and without MLT.
_BASE_: r50_corpus.yaml
MODEL: {WEIGHTS: output/recipe-r50-corpus/model_final.pth}
DATASETS: {TRAIN: [icdar2015_train], TRAIN_SHARES: [1]}
SOLVER: {BASE_LR: 0.0003, WARMUP_ITERS: 50, MAX_ITER: 1000, DECAY_START: 200}
OUTPUT_DIR: output/recipe-r50-icdar2015
