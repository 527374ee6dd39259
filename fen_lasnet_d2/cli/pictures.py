"""Naming and saving the pictures that a command makes of each image."""

import os
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import InputError
from ..images import Pixels
from ..saving import Kind, kind_of, save_picture

_CROP_NAME = re.compile(r"(.*)-(\d{4,})\.png", re.DOTALL)


def save_drawing(path: Path, pixels: Pixels, source: Path, kind: Kind = "drawing") -> None:
    """`path` ends in the source's name, to which `.png` is added where we write no such format."""
    if _needs_png_suffix(source.with_name(path.name), kind):
        path = path.with_name(f"{path.name}.png")
    if os.path.exists(path) and os.path.exists(source) and path.samefile(source):
        raise InputError("its picture would overwrite it; choose another folder")
    save_picture(path, pixels, kind)


def _needs_png_suffix(source: Path, kind: Kind) -> bool:
    if source.suffix.lower() != ".png":
        return kind == "mask" or source.suffix.lower() not in (".jpg", ".jpeg")
    # The picture of x.tif takes the name x.tif.png, so that of a file x.tif.png steps aside.
    neighbour = source.with_suffix("")
    return os.path.isfile(neighbour) and _needs_png_suffix(neighbour, kind)


@dataclass
class CropFolder:
    """Where crops go. An image's new crops replace all of its earlier ones."""

    folder: Path
    _earlier: dict[Path, dict[str, list[str]]] = field(default_factory=dict)

    def save(self, name: str, crops: list[Pixels]) -> None:
        start = self.folder / name
        for number in self._earlier_numbers(start.parent).get(start.name, ()):
            path = Path(f"{start}-{number}.png")
            if int(number) >= len(crops) and kind_of(path) == "drawing":
                path.unlink(missing_ok=True)
        for index, crop in enumerate(crops):
            save_picture(Path(f"{start}-{index:04d}.png"), crop, "drawing")

    def _earlier_numbers(self, folder: Path) -> dict[str, list[str]]:
        """Each folder is listed once, since it may hold millions."""
        if folder not in self._earlier:
            numbers = defaultdict(list)
            for name in os.listdir(folder) if os.path.isdir(folder) else ():
                if match := _CROP_NAME.fullmatch(name):
                    numbers[match[1]].append(match[2])
            self._earlier[folder] = numbers
        return self._earlier[folder]
