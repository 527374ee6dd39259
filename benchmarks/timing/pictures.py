"""Pictures of the sizes that the photos lack."""

from pathlib import Path

import numpy as np
from PIL import Image

from fen_lasnet_d2.synthetic.scenes import generate


def page() -> Image.Image:
    return Image.fromarray(generate(5, "prose", (1200, 1600)).pixels)


def extremes(scratch: Path) -> dict[str, Path]:
    """Generated JPEG files, by their descriptions."""
    photo, prose = Image.fromarray(generate(2, "signs", (1000, 750)).pixels), page()
    poster = Image.new("RGB", (9000, 7000), "white")
    for left in range(0, 8000, 2500):
        poster.paste(prose, (left, left // 2))
    images = {
        "Thumbnail": photo.resize((200, 150)),
        "Photo": photo.resize((4000, 3000)),
        "Page": prose,
        "Poster": poster,
    }
    return {
        f"{name}, {image.width}x{image.height}": _saved(image, scratch / f"{name}.jpg")
        for name, image in images.items()
    }


def mixed_sizes(files: list[Path], count: int, sides: tuple[int, int], scratch: Path) -> list[Path]:
    """The photos, each stretched to a width and a height drawn from `sides`, on a log scale."""
    sizes = np.exp(np.random.default_rng(0).uniform(*np.log(sides), (count, 2))).astype(int)
    paths = []
    for number, (width, height) in enumerate(sizes.tolist()):
        with Image.open(files[number % len(files)]) as image:
            stretched = image.resize((width, height), Image.Resampling.BILINEAR)
        paths.append(_saved(stretched, scratch / f"{number}-{width}x{height}.jpg"))
    return paths


def _saved(image: Image.Image, path: Path) -> Path:
    image.save(path, quality=90)
    return path
