"""A folder of scenes, labelled in ICDAR 2015's format."""

from collections.abc import Iterable
from pathlib import Path

from PIL import Image

from ..formats.competition import to_quad_lines
from .scenes import Scene


def save_scenes(scenes: Iterable[Scene], folder: Path, level: str = "words") -> None:
    """Write `scene_N.jpg` and `gt_scene_N.txt`, with the labels of "words" or of "lines"."""
    folder.mkdir(parents=True, exist_ok=True)
    for number, scene in enumerate(scenes, 1):
        save_scene(scene, number, folder, level)


def save_scene(scene: Scene, number: int, folder: Path, level: str) -> None:
    Image.fromarray(scene.pixels).save(folder / f"scene_{number}.jpg", quality=92)
    regions = scene.words if level == "words" else scene.lines
    (folder / f"gt_scene_{number}.txt").write_text(to_quad_lines(regions), encoding="utf-8")
