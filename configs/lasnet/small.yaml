# The paper's one-level LASNet, small enough to train on two CPU cores.
_BASE_: base.yaml
MODEL:
  LASNET:
    LAFS: {TOP_K: 4}
TEST: {EVAL_PERIOD: 4000}
OUTPUT_DIR: output/lasnet-small
