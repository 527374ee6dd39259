"""Choosing languages and pens from the materials."""

from collections.abc import Mapping
from dataclasses import dataclass

from numpy.random import Generator

from .authors import Author
from .chance import pick, pick_weighted
from .fonts import Face, pick_font, pick_script
from .materials import Materials
from .pens import Manner, Pen
from .scripts import LATIN, Script

# Each way of lettering is a face, and a manner of putting it down.
_LETTERINGS: dict[str, tuple[Face, Manner]] = {
    "text": ("text", "printed"),
    "mono": ("mono", "printed"),
    "display": ("display", "printed"),
    "script": ("hand", "printed"),
    "hand": ("hand", "written"),
    "typewriter": ("mono", "typed"),
    "dots": ("mono", "dotted"),
    "segments": ("segment", "printed"),
}
_SMALLEST_DOTTED = 18


@dataclass(frozen=True)
class Studio:
    """One scene's chance and materials."""

    rng: Generator
    materials: Materials

    def author(self, script: Script | None = None) -> Author:
        script = script or pick_script(self.rng, self.materials.fonts)
        return Author(self.rng, script, self.materials.texts)

    def pen(self, script: Script, size: float, letterings: Mapping[str, float]) -> Pen:
        """`letterings` gives the odds of "text", "mono", "hand", "dots" and the like."""
        rng = self.rng
        face, manner = _LETTERINGS[pick_weighted(rng, letterings)]
        if script.shaped and face == "mono":  # Such fonts exist, but few documents use them.
            face = "text"
        font = pick_font(rng, self.materials.fonts, script, face)
        if manner == "dotted" and (size < _SMALLEST_DOTTED or not script.alphabetic):
            manner = "printed"
        if font.face == "mono":
            return Pen(rng, font, script, round(size), pick(rng, (0.5, 0.6, 0.6)), 0, manner)
        space = rng.uniform(0.22, 0.36) if font.face == "text" else rng.uniform(0.32, 0.5)
        tracking = pick(rng, (0, 0, 0, -0.02, 0.02)) * script.alphabetic
        return Pen(rng, font, script, round(size), space, tracking, manner)

    def display_pen(self, size: float) -> Pen:
        """For the digits of a meter or a clock."""
        pen = self.pen(LATIN, size, {"segments": 3, "dots": 1})
        return pen if pen.font.face != "text" else self.pen(LATIN, size, {"dots": 1})
