# Table 1, "FEN + MT". Its "FEN" row is small.yaml, whose weights serve here too.
_BASE_: small.yaml
TEST:
  TEXT: {SHORT_SIDES: [720, 960, 1200]}
