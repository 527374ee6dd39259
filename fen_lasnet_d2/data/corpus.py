"""The sets that `fen-lasnet corpus` builds, as records with both levels.

They hold millions of words that we wrote ourselves, so they skip the checks of `formats`, and go
straight into arrays.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np

from ..decoders.channels import LEVELS
from ..errors import InputError
from ..formats.splits import split_part
from .records import Record, annotations_of
from .ribbons import DONT_CARE, Ribbons, fit_ribbons

_PRINTED = ("pdf_pages", "scans", "receipts", "pages", "crops")
# The teacher does not say which way text reads in these.
_UNDIRECTED = ("cartons", "backgrounds")
CORPUS_SETS = (*_PRINTED, "signs", *_UNDIRECTED)


def read_corpus_set(folder: Path, part: str) -> list[Record]:
    """The "val" part also has its words as annotations, to be scored against."""
    try:
        files = [(folder / f"{level}.jsonl").read_bytes().splitlines() for level in LEVELS]
    except FileNotFoundError:
        raise InputError("no such set; `fen-lasnet corpus` builds it", folder) from None
    records = []
    for number, rows in enumerate(split_part(list(zip(*files, strict=True)), part), 1):
        entries = [json.loads(row) for row in rows]
        levels = [_ribbons(each["detections"], folder.name not in _UNDIRECTED) for each in entries]
        record = {
            "file_name": str(folder / entries[0]["image"]),
            "image_id": number,
            "width": entries[0]["width"],
            "height": entries[0]["height"],
            "levels": levels,
            "printed": folder.name in _PRINTED,
        }
        scored = {"annotations": annotations_of(levels[0])} if part == "val" else {}
        records.append(record | scored)
    return records


def _ribbons(entries: list[dict[str, Any]], directed: bool) -> Ribbons:
    polygons = [np.array(entry.get("polygon") or entry["quad"], np.float64) for entry in entries]
    classes = np.array([DONT_CARE if entry.get("ignore") else 0 for entry in entries], np.intp)
    return fit_ribbons(polygons, classes, directed)
