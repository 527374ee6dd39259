# Table 1, "R-FCN + FENS": FE-RPN and hyper features, with one grid and no mining.
_BASE_: table1_full.yaml
MODEL:
  FEN:
    ROI: {GRIDS: [[7, 7]], MINED_PROPOSALS: 0, HALF_REGION_VETO: 0.0}
OUTPUT_DIR: output/fen-table1-stem
