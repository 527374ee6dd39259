"""Finding text with a trained model, without PyTorch."""
