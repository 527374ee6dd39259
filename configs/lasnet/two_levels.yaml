# One LASNet for words and lines, with curves, direction and the map of text sizes.
# It sets nothing that a model.json is the home of.
_BASE_: ../base.yaml
MODEL:
  META_ARCHITECTURE: LASNet
  BACKBONE: {PRETRAINED: mobilenetv4_conv_small.e2400_r224_in1k}
  # A batch mixes too few pictures of too many kinds to have statistics of its own.
  FROZEN_STATISTICS: true
  TIMM:
    NAME: mobilenetv4_conv_small
    SKIP: [blocks.4]
    FROZEN: [conv_stem, bn1]
  TEXT_FPN:
    BOTTOM_UP: TimmBackbone
    CHANNELS: [32, 64, 128, 192]
    DEPTHS: [1, 3, 4, 4]
  LASNET:
    LEVELS: [words, lines]
    CHANNELS: 48
    TOWER_CHANNELS: 64
    # As SCORE_SHRINK, so that the merged box learns from the locations that decoding will use.
    GEOMETRY_SHRINK: 0.25
    # Street photos have few words each, and are the hardest. Pages would leave them no say.
    CROWDING: 0.85
    LOSS:
      CROSS_ENTROPY: 2.0
      ANGLE: 5.0
      ANGLE_BY_LENGTH: 0.3
      CONFIDENCE: 5.0
      MERGED: 1.0
      ENDS: 1.0
      REACH: 1.0
      OFF_TEXT: 0.0
      # Higher, the noise of these two would outweigh the boxes in the trunk's gradient.
      DIRECTION: 0.4
      SIZE: 0.12
INPUT:
  MAX_SIZE_TRAIN: 2400
  TEXT_CROP:
    SIZE: 512
    SCALE_SAMPLING: height
    SCALES: [0.06, 3.0]
    TEXT_SHARE: 0.82
    TURN: 12.0
    ANY_TURN_SHARE: 0.12
    SLANT: 0.15
    COLOUR_SHARE: 0.75
    PICTURES: 13
DATALOADER: {NUM_WORKERS: 0}
SOLVER:
  OPTIMIZER: Muon
  LR_SCHEDULER_NAME: WarmupLinearLR
