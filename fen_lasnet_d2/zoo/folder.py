"""A model folder: settings as JSON, weights as safetensors, and ONNX graphs that point into them.

Nothing in it is code, or pickled.
"""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ..decoders.lafs import Merging
from ..decoders.lasnet import Decoding
from ..errors import InputError

# Version 2 adds FEN, which has no `decoding`, and `softness`. A version 1 folder reads as it is.
FORMAT_VERSION = 2
SETTINGS = "model.json"
WEIGHTS = "weights.safetensors"
FLOAT_GRAPH = "model.onnx"
INT8_GRAPH = "model.int8.onnx"
CONFIG = "config.yaml"

_SHIPPED = Path(__file__).parent


def shipped_models() -> list[str]:
    return sorted(path.parent.name for path in _SHIPPED.glob(f"*/{SETTINGS}"))


def locate(model: str | os.PathLike[str]) -> Path:
    """The folder of a shipped model by its name, or of any model by its path."""
    folder = _SHIPPED / model if model in shipped_models() else Path(model)
    if not (folder / SETTINGS).is_file():
        hint = "; `fen-lasnet export` makes one from a checkpoint" if folder.is_file() else ""
        shipped = ", ".join(shipped_models())
        raise InputError(f"neither a shipped model ({shipped}) nor a model folder{hint}", model)
    return folder.absolute()


@dataclass(frozen=True)
class ModelSettings:
    """How to feed a model and read its output.

    Attributes:
        stride: pixels between LASNet's locations, or between FEN's anchors.
        decoding: LASNet's. FEN's graph gives boxes.
        search: the fields of `inference.search.Search`.
    """

    architecture: str
    stride: int
    decoding: Decoding | None
    search: dict[str, Any]

    @classmethod
    def read(cls, folder: Path) -> "ModelSettings":
        path = folder / SETTINGS
        try:
            fields = json.loads(path.read_bytes())
            version = fields.pop("format_version")
            if version in range(1, FORMAT_VERSION + 1):
                if fields["architecture"] == "LASNet":
                    merging = Merging(**fields["decoding"].pop("merging"))
                    fields["decoding"] = Decoding(**fields["decoding"], merging=merging)
                return cls(**fields)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(f"damaged model settings ({error!r})", path) from None
        raise InputError(f"has format version {version}; upgrade fen-lasnet-d2 to open it", path)

    def write(self, folder: Path) -> None:
        fields = {"format_version": FORMAT_VERSION, **asdict(self)}
        (folder / SETTINGS).write_text(json.dumps(fields, indent=2) + "\n")
