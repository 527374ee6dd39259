"""Small pictures of one character, number, word or line, cropped closely."""

from dataclasses import replace

from . import tokens
from .chance import log_uniform, pick, pick_weighted
from .pages import Page
from .pens import Line
from .sheets import Sheet
from .studio import Studio
from .vocabulary import CASES

_LETTERINGS = {"text": 16, "mono": 2, "display": 0.7, "hand": 0.7, "typewriter": 0.4, "dots": 0.4}
_CONTENTS = {"character": 2, "figure": 3, "word": 3, "line": 3, "code": 0.5}


def crop(studio: Studio, largest: tuple[int, int]) -> Page:
    """A page that is as large as its text, with 0 to 1 em around it, and within `largest`."""
    rng = studio.rng
    em = min(log_uniform(rng, 13, pick(rng, (48, 48, 48, 160))), min(largest) / 3.5)
    while True:
        line = _content(studio, em, largest[0] - 2 * em)
        margin = pick(rng, (0, 0.15, 0.4, 1)) * rng.random() * em
        sheet = Sheet.around(line, margin)
        if sheet.words and sheet.width <= largest[0] and sheet.height <= largest[1]:
            return Page(sheet, line.pen.size, [])


def _content(studio: Studio, em: float, measure: float) -> Line:
    rng, author = studio.rng, studio.author()
    kind, case = pick_weighted(rng, _CONTENTS), pick(rng, CASES)
    pen = studio.pen(author.script, em, {"text": 1} if kind == "character" else _LETTERINGS)
    if kind == "line":
        return pen.fill(author.prose, min(rng.uniform(6, 35) * em, measure))
    if kind == "word" and author.script.alphabetic and rng.random() < 0.1:
        pen = replace(pen, tracking=rng.uniform(0.05, 0.5))
    if kind == "character":
        return pen.line(author.character())
    if kind == "code":
        return pen.line(tokens.long_code(rng, round(measure / em / 0.6)))
    return pen.line(tokens.figure(rng) if kind == "figure" else case(author.word()))
