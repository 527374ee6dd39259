"""One generated picture with its labels."""

from collections.abc import Sequence

import numpy as np

from ..formats.annotations import LabelledImage
from .backgrounds import background
from .camera import photograph
from .crops import crop
from .materials import NO_MATERIALS, Materials
from .pages import page, prose
from .placing import Scene
from .plain import plain
from .printing import print_page
from .streets import street
from .studio import Studio

__all__ = ["KINDS", "Scene", "generate"]

KINDS = ("mixed", "signs", "pages", "prose", "crops", "plain")


def generate(
    seed: int | Sequence[int],
    kind: str = "mixed",
    size: tuple[int, int] = (640, 640),
    photos: Sequence[LabelledImage] = (),
    materials: Materials = NO_MATERIALS,
) -> Scene:
    """One scene. The same arguments, fonts and word lists give the same scene.

    Args:
        kind: "signs", "pages", both ("mixed"), solid "prose", close "crops" of a little text, or
            "plain": clear, nearly level words in the built-in font.
        size: width and height. A crop is as large as its text, and at most this.
        photos: labelled photos to use as backgrounds.
        materials: further fonts and texts.
    """
    rng = np.random.default_rng(seed)
    if kind == "plain":
        return plain(rng, size)
    studio = Studio(rng, materials)
    if kind == "mixed":
        kind = "pages" if rng.random() < 0.3 else "signs"
    if kind != "signs":
        layout = {"pages": page, "prose": prose, "crops": crop}[kind]
        return print_page(studio, layout(studio, size))
    scene = street(studio, background(rng, size, photos))
    if rng.random() < 0.8:
        scene.pixels = photograph(rng, scene.pixels)
    return scene
