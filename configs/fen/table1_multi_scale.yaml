# Table 1, "FEN + MT". It takes the weights of table1_full.yaml.
_BASE_: table1_full.yaml
TEST:
  TEXT: {SHORT_SIDES: [720, 960, 1200]}
