# Table 1, "R-FCN + PM": positives mining and half regions.
_BASE_: table1_rfcn.yaml
MODEL:
  FEN:
    ROI: {MINED_PROPOSALS: 50, HALF_REGION_VETO: 0.25}
OUTPUT_DIR: output/fen-table1-mining
