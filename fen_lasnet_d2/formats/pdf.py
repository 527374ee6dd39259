"""A PDF's text layer as labels, in the pixels of the rendered page.

The page is rendered with its text and without. The difference is the text that can be seen, which
every box is checked against. Whatever else could be writing is don't-care.
"""

from typing import NamedTuple

import cv2
import numpy as np

from ..geometry.boxes import Array, Mask, bounds, bounds_to_quads
from ..images import Pixels
from ..pdf import Page, PdfSource, open_page, transform
from .annotations import Region
from .ink import InkCounter, blobs, erase, grown, straight_runs, text_like, touching
from .pdf_glyphs import Glyphs, read_glyphs
from .pdf_words import leaders, words_and_lines

# Differences of grey level.
_VISIBLE = 12
_LEGIBLE = 45
_LEAST_EM = 5
_USUAL_EM_POINTS = 10


class LabelledPage(NamedTuple):
    pixels: Pixels
    words: list[Region]
    lines: list[Region]


def page_regions(
    source: PdfSource, number: int, level: str = "words", scale: float | None = None
) -> list[Region]:
    """The "words" or "lines" of a page, counted from 1, at `scale` pixels per point or its own."""
    with open_page(source, number) as page:
        labelled = label_page(page, page.size(scale), read_glyphs(page))
    return {"words": labelled.words, "lines": labelled.lines}[level]


def label_page(page: Page, size: tuple[int, int], glyphs: Glyphs) -> LabelledPage:
    """Render a page at this width and height, and label it by what `read_glyphs` gave."""
    matrix = page.to_pixels(size)
    pixels = page.render(size)
    graphics = cv2.cvtColor(page.render_without_text(size), cv2.COLOR_RGB2GRAY)
    contrast = cv2.absdiff(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), graphics)
    ink = (contrast > _VISIBLE).view(np.uint8)
    count = InkCounter(ink)

    glyphs = glyphs.transformed(matrix)
    glyphs = glyphs[count(glyphs.tight) > 0]
    em = float(np.median(glyphs.em)) if len(glyphs) else 0.0
    if em < _LEAST_EM:
        em = max(_USUAL_EM_POINTS * size[0] / page.points[0], _LEAST_EM)
    stray = _ink_outside(ink, glyphs, em)
    is_leader = leaders(glyphs)
    glyphs = glyphs[~is_leader]
    suspect = ~_fills_its_box(glyphs, count) | (glyphs.em < _LEAST_EM)
    suspect |= InkCounter((contrast > _LEGIBLE).view(np.uint8))(glyphs.tight) == 0
    suspect[touching(grown(glyphs.tight, 0.2 * em, 0.0), stray)[0]] = True

    words: list[Region] = []
    lines: list[Region] = []
    for quarters in np.unique(glyphs.quarters[glyphs.quarters >= 0]):
        chosen = glyphs.quarters == quarters
        turn = _turning_upright(quarters, size)
        upright = glyphs[chosen].transformed(turn)
        found = words_and_lines(upright, suspect[chosen], np.rot90(graphics, -quarters))
        for regions, pieces in zip((words, lines), found, strict=True):
            quads = transform(bounds_to_quads(pieces.boxes), np.linalg.inv(turn))
            regions += map(Region, np.clip(quads, 0, size), pieces.texts, pieces.doubtful.tolist())

    tilted = glyphs[glyphs.quarters < 0]
    unknown = [
        grown(tilted.tight, 0.2 * tilted.em, 0.2 * tilted.em),
        grown(stray, 0.15 * em, 0.15 * em),
        _graphics_like_text(page, matrix, graphics, em),
    ]
    quads = np.clip(bounds_to_quads(np.concatenate(unknown)), 0, size)
    dont_care = [Region(quad, ignore=True) for quad in quads if (quad[2] > quad[0]).all()]
    return LabelledPage(pixels, words + dont_care, lines + dont_care)


def _fills_its_box(glyphs: Glyphs, count: InkCounter) -> Mask:
    """Whether ink comes near all four sides, as it does not if clipped, covered or mismeasured."""
    fills = np.ones(len(glyphs), bool)
    for side, inward in enumerate((1, 1, -1, -1)):
        strip = glyphs.tight.copy()
        strip[:, (side + 2) % 4] = strip[:, side] + inward * 0.2 * glyphs.em
        fills &= count(strip) > 0
    return fills


def _ink_outside(ink: Pixels, glyphs: Glyphs, em: float) -> Array:
    """Boxes of the text that is drawn where the layer has no character."""
    rest = ink.copy()
    slack = np.maximum(0.07 * glyphs.em, 1)
    erase(rest, grown(glyphs.tight, slack, slack))
    boxes = blobs(rest, (round(em / 2), round(em / 4)))
    return boxes[(boxes[:, 2:] - boxes[:, :2] > 1).all(axis=1)]


def _graphics_like_text(page: Page, matrix: Array, graphics: Pixels, em: float) -> Array:
    """Boxes of pictures, and of drawn marks such as outlined text and filled form fields."""
    corners = [transform(each, matrix) for each, pixels in page.pictures() if pixels > 16]
    pictures = bounds(np.reshape(corners, (-1, 4, 2)))
    pictures = pictures[(pictures[:, 2:] - pictures[:, :2] > 0.25 * em).all(axis=1)]
    steps = cv2.morphologyEx(graphics, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))
    edges = (steps > 2 * _VISIBLE).view(np.uint8)
    pictures = pictures[InkCounter(edges)(grown(pictures, -2.0, -2.0)) > 0]
    edges &= ~(straight_runs(edges, 3 * em, 1) | straight_runs(edges, 1, 3 * em))
    erase(edges, grown(pictures, 2.0, 2.0))
    return np.concatenate([pictures, text_like(edges, em)])


def _turning_upright(quarters: int, size: tuple[int, int]) -> Array:
    """The matrix that turns a page clockwise, as `np.rot90` does with `-quarters`."""
    matrix = np.eye(3)
    for turn in range(quarters):
        matrix = np.array([[0, -1, size[1 - turn % 2]], [1, 0, 0], [0, 0, 1]]) @ matrix
    return matrix
