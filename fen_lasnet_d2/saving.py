"""Saving pictures, each marked as ours, so that a user's own image is never replaced."""

import os
import re
from pathlib import Path
from typing import Literal

from PIL import Image
from PIL.PngImagePlugin import PngInfo

from .errors import InputError
from .files import replacing
from .images import Pixels

Kind = Literal["drawing", "redaction", "mask", "page"]

_MARK = "made by fen-lasnet"
# Earlier releases made only drawings and crops, and named no kind.
_MARK_PATTERN = re.compile(rf"{_MARK}(?: \((\w+)\))?".encode())


def save_picture(path: Path, pixels: Pixels, kind: Kind) -> None:
    """As JPEG or PNG, by the suffix, with no metadata but our mark. It replaces only its kind."""
    if os.path.lexists(path) and kind_of(path) != kind:
        raise InputError(f"its picture would overwrite {path}; choose another folder")
    mark, marks = f"{_MARK} ({kind})", PngInfo()
    marks.add_text("comment", mark)
    format = "PNG" if path.suffix.lower() == ".png" else "JPEG"
    with replacing(path) as partial:
        Image.fromarray(pixels).save(
            partial, format, quality=92, compress_level=1, comment=mark, pnginfo=marks
        )


def kind_of(path: Path) -> str | None:
    """What `save_picture` made this file as; None for any other file."""
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return None
    with path.open("rb", buffering=0) as file:
        match = _MARK_PATTERN.search(file.read(128))
    return (match[1] or b"drawing").decode() if match else None


def page_name(name: str, page: int | None) -> str:
    """What a page's picture and labels are named after, in place of its file's name."""
    return name if page is None else f"{name}-page{page:04d}.png"
