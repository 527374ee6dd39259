"""The values in JSON labels, checked, since each tool spells them in its own way."""

import math
import re
from typing import Any

import numpy as np

from ..errors import InputError
from ..geometry.boxes import Array

_FLAGS = {"": False, "0": False, "false": False, "no": False, "1": True, "true": True, "yes": True}


def to_flag(value: object) -> bool:
    if not isinstance(value, str):
        return bool(value)
    if value.strip().lower() not in _FLAGS:
        raise InputError(f"expected true or false, not {value[:60]!r}")
    return _FLAGS[value.strip().lower()]


def to_text(value: object) -> str:
    """A number is its digits. Half of a surrogate pair, which no file can hold, becomes `?`."""
    if isinstance(value, list | dict):
        raise InputError(f"expected text, not {str(value)[:60]}")
    return "" if value is None else str(value).encode(errors="replace").decode()


def to_name(value: object) -> str:
    """Some surrogates stand for bytes in a name that is not UTF-8; the others can be in no name."""
    if not isinstance(value, str) or re.search("[\0\ud800-\udc7f\udd00-\udfff]", value):
        raise InputError(f"expected an image's name, not {str(value)[:60]!r}")
    return value


def to_score(value: Any) -> float | None:
    if value is None or value == "":
        return None
    if not math.isfinite(score := float(value)):
        raise InputError(f"expected a score, not {score}")
    return score


def to_size(width: Any, height: Any) -> tuple[int, int] | None:
    """Some tools leave out a size that they do not know, and some write 0 or -1."""
    size = int(float(width or 0)), int(float(height or 0))
    if max(size) >= 2**31:
        raise InputError(f"expected a size in pixels, not {width} by {height}")
    return size if min(size) > 0 else None


def to_page(value: object) -> int | None:
    """pandas writes 2.0 for a column that some rows lack."""
    if value is None:
        return None
    if match := re.fullmatch(r"([1-9][0-9]{0,5})(?:\.0)?", str(value)):
        return int(match[1])
    raise InputError(f"expected a page number from 1, not {str(value)[:60]!r}")


def to_points(value: object) -> Array:
    """(K, 2), from pairs or from a flat list."""
    points = np.array(value, np.float64)
    if points.size % 2 or points.shape[1:] not in ((), (2,)) or not (np.abs(points) < 2**31).all():
        raise InputError(f"expected x and y for each corner, not {str(value)[:60]}")
    return points.reshape(-1, 2)
