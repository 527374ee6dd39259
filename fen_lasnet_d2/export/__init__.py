"""From a checkpoint to a model folder: ONNX, quantisation and weights."""
