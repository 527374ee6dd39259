"""Saving drawings and crops without ever replacing a user's own image."""

from pathlib import Path

from ..errors import InputError
from ..images import Pixels, is_ours, write_image


def save_drawing(path: Path, pixels: Pixels, source: Path) -> None:
    if path.suffix.lower() not in (".jpg", ".jpeg", ".png"):
        path = path.with_name(f"{path.name}.png")
    if path.exists() and (path.samefile(source) or not is_ours(path)):
        raise InputError(f"its picture would overwrite {path}; choose another folder")
    write_image(path, pixels)
