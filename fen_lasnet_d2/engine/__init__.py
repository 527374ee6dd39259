"""Training, evaluation and export in Detectron2."""
