"""Whether a folder's weights are the ones that its graphs were made for.

A runtime reads them by position, so others would load without complaint and find nothing.
"""

import json
import re
from pathlib import Path

from ..errors import InputError
from ..files import file_checksum
from .folder import FLOAT_GRAPH, INT8_GRAPH, SETTINGS, WEIGHTS

# How ONNX writes where a tensor lies in another file.
_EXTERNAL = re.compile(rb"\n\x06offset\x12.(\d+)j.\n\x06length\x12.(\d+)", re.DOTALL)
_DISK_BLOCK = 4096


def checksums_of(folder: Path) -> dict[str, str]:
    paths = (folder / name for name in (WEIGHTS, FLOAT_GRAPH, INT8_GRAPH))
    return {path.name: file_checksum(path) for path in paths if path.is_file()}


def tensor_places(weights: Path) -> dict[str, tuple[int, int, str]]:
    """The offset, length and type of each tensor in a safetensors file."""
    with weights.open("rb") as file:
        length = min(int.from_bytes(file.read(8), "little"), weights.stat().st_size)
        header, start = json.loads(file.read(length)), file.tell()
    header.pop("__metadata__", None)
    spans = {name: (*entry["data_offsets"], entry["dtype"]) for name, entry in header.items()}
    return {
        name: (start + first, last - first, kind) for name, (first, last, kind) in spans.items()
    }


def verify(folder: Path, checksums: dict[str, str], graph: str) -> None:
    """Check the weights and one graph. Without checksums, check that their layouts agree."""
    for path in (folder / WEIGHTS, folder / graph):
        if not path.is_file():
            raise InputError("is missing from the model folder", path)
        if path.name in checksums and file_checksum(path) != checksums[path.name]:
            raise InputError(f"is damaged, or not the file that {SETTINGS} was written for", path)
    if WEIGHTS not in checksums and not _layouts_agree(folder / WEIGHTS, folder / graph):
        raise InputError(f"is damaged, or not the file that {graph} was made for", folder / WEIGHTS)


def _layouts_agree(weights: Path, graph: Path) -> bool:
    try:
        places = {place[:2] for place in tensor_places(weights).values()}
    except (ValueError, KeyError, TypeError, AttributeError):
        return False
    wanted = {
        (int(offset), int(length)) for offset, length in _EXTERNAL.findall(graph.read_bytes())
    }
    data = weights.read_bytes()
    return (
        wanted <= places
        and max(map(sum, places), default=0) == len(data)
        and any(data[-_DISK_BLOCK:])
    )
