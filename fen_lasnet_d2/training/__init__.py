"""The trainer, its solver, hooks and checkpoints, the evaluator, and fine-tuning."""
