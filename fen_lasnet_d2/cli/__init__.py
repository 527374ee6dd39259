"""The `fen-lasnet` command."""
