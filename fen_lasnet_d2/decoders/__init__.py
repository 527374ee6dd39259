"""One decoder for each architecture: its settings, and its outputs made into detections."""

from ..errors import InputError
from .base import DECODERS, Candidates, Decoder, TextSizes
from .fen import FENDecoder
from .lasnet import LASNetDecoder

__all__ = ["Candidates", "Decoder", "FENDecoder", "LASNetDecoder", "TextSizes", "find_decoder"]

_ENTRY_POINTS = "fen_lasnet_d2.decoders"


def find_decoder(architecture: str) -> type[Decoder]:
    """Ours, one that the program has defined, or one that an installed package declares."""
    if architecture not in DECODERS:
        from importlib.metadata import entry_points

        for entry in entry_points(group=_ENTRY_POINTS, name=architecture):
            entry.load()
    if architecture not in DECODERS:
        known = ", ".join(DECODERS)
        raise InputError(f"no decoder for the architecture {architecture!r}; there are {known}")
    return DECODERS[architecture]
