# The network of `words`. The level is in model.json.
_BASE_: ../words/config.yaml
