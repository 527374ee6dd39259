# A FEN that trains on two CPU cores.
_BASE_: small_base.yaml
TEST:
  TEXT: {SHORT_SIDES: [720], THRESHOLD: 0.6}
OUTPUT_DIR: output/fen-small
