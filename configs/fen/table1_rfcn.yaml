# Table 1, "R-FCN": none of FEN's parts but its anchors.
_BASE_: table1_stem.yaml
MODEL:
  BACKBONE: {NAME: build_imagenet_timm_backbone}
  RPN: {HEAD_NAME: StandardRPNHead}
  ROI_HEADS: {IN_FEATURES: [res5]}
OUTPUT_DIR: output/fen-table1-rfcn
