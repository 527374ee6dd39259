"""The training corpus: labelled sets that are made from raw material."""
