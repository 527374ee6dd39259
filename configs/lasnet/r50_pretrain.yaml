# The paper's model and its pre-training on all three sets. It used two GPUs.
_BASE_: ../base.yaml
MODEL:
  META_ARCHITECTURE: LASNet
  BACKBONE: {PRETRAINED: resnet50.a1_in1k}
  RESNETS:
    DEPTH: 50
    NORM: BN
    STRIDE_IN_1X1: false
    OUT_FEATURES: [res2, res3, res4, res5]
  LASNET: {CHANNELS: 128}
INPUT: {MAX_SIZE_TRAIN: 2400}
DATASETS:
  TRAIN: [icdar2015_train, mlt2017_train, td500_train]
  TEST: [mlt2017_val]
SOLVER:
  OPTIMIZER: AdamW
  WEIGHT_DECAY: 0.0
  BASE_LR: 0.001
  LR_SCHEDULER_NAME: WarmupExponentialLR
  GAMMA: 0.94
  DECAY_PERIOD: 10000
  WARMUP_ITERS: 0
  IMS_PER_BATCH: 32
  MAX_ITER: 200000
TEST:
  TEXT: {LONG_SIDE: 1024}
OUTPUT_DIR: output/lasnet-r50-pretrain
