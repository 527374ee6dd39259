"""`model.json`: the one home of a model's inference settings."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from ..decoders import Decoder, find_decoder
from ..errors import InputError
from .folder import SETTINGS
from .typed_json import from_json

FORMAT_VERSION = 4
MAX_LONG_SIDE = 16384


@dataclass(frozen=True)
class SearchSettings:
    """The sizes at which a picture goes through the network, and what is reported.

    Attributes:
        threshold: the lowest score that is reported.
        long_side: use only this size; with `short_sides`, no larger one.
        short_sides: the multi-scale test: use each of these sizes, and merge by NMS.
        first_side: the short side of the first pass, when neither size is given.
        zoom: the most that a picture is enlarged to reach `first_side`.
        text_heights: in the network's pixels: the least that it finds well, the height that
            smaller text is enlarged to, and the most that it finds well.
            With none, the whole picture is searched at sizes chosen by rule.
    """

    threshold: float = 0.8
    long_side: int = 0
    short_sides: Sequence[int] = ()
    first_side: int = 800
    zoom: float = 1.25
    text_heights: Sequence[float] = ()

    def __post_init__(self) -> None:
        if not 0 <= self.threshold <= 1:
            raise InputError(f"the threshold must be from 0 to 1, not {self.threshold}")
        if not 0 <= self.long_side <= MAX_LONG_SIDE:
            raise InputError(f"the long side must be at most {MAX_LONG_SIDE}, not {self.long_side}")
        if not all(0 < side <= MAX_LONG_SIDE for side in self.short_sides):
            raise InputError(f"short sides are from 1 to {MAX_LONG_SIDE}, not {self.short_sides}")
        if not (32 <= self.first_side <= MAX_LONG_SIDE and 0.1 <= self.zoom <= 8):
            raise InputError(f"first_side is from 32 to {MAX_LONG_SIDE}, and zoom from 0.1 to 8")
        heights = list(self.text_heights)
        if heights and not (
            len(heights) == 3 and 1 <= heights[0] <= heights[1] <= heights[2] >= 16
        ):
            raise InputError(f"text_heights are three that rise, to 16 or more; not {heights}")


@dataclass(frozen=True)
class ModelSettings:
    """
    Attributes:
        checksums: of the weights and graphs, by file name. Formats 1 and 2 have none.
    """

    decoder: Decoder
    search: SearchSettings
    checksums: dict[str, str] = field(default_factory=dict)

    @classmethod
    def read(cls, folder: Path) -> "ModelSettings":
        path = folder / SETTINGS
        try:
            return cls._parse(json.loads(path.read_bytes()))
        except InputError as error:
            raise InputError(error.cause, path) from None
        except (ValueError, RecursionError) as error:
            raise InputError(f"damaged model settings ({error})", path) from None

    @classmethod
    def _parse(cls, fields: Any) -> "ModelSettings":
        if not isinstance(fields, dict):
            raise InputError("expected an object")
        version = from_json(int, fields.pop("format_version", None), "format_version")
        if not 1 <= version <= FORMAT_VERSION:
            raise InputError(f"has format version {version}; upgrade fen-lasnet-d2 to open it")
        if version < 3:
            fields = _from_formats_1_and_2(fields)
        kind = find_decoder(from_json(str, fields.pop("architecture", None), "architecture"))
        settings = cls(
            from_json(kind, fields.pop("decoder", None), "decoder"),
            from_json(SearchSettings, fields.pop("search", None), "search"),
            from_json(dict[str, str], fields.pop("checksums", {}), "checksums"),
        )
        if fields:
            raise InputError(f"has the unknown key {next(iter(fields))!r}")
        return settings

    def write(self, folder: Path) -> None:
        heading = {"format_version": FORMAT_VERSION, "architecture": self.decoder.architecture}
        (folder / SETTINGS).write_text(json.dumps(heading | asdict(self), indent=2) + "\n")


def _from_formats_1_and_2(fields: dict[str, Any]) -> dict[str, Any]:
    """They had LASNet's settings at the top, and unused ones there for FEN."""
    own = {key: fields.pop(key, None) for key in ("stride", "decoding")}
    return fields | {"decoder": {} if fields.get("architecture") == "FEN" else own}
