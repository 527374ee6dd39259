"""Whole pages, made of blocks."""

from dataclasses import dataclass, replace

from . import blocks, forms, tables
from .blocks import Block, Column
from .chance import log_uniform, pick, pick_weighted
from .sheets import APART, Bounds, Sheet
from .studio import Studio

_PRINT = {"text": 16, "mono": 2, "typewriter": 1, "hand": 0.5, "dots": 0.4}


@dataclass(frozen=True, eq=False)
class _Genre:
    """The odds of each block and of each lettering, and the most columns."""

    blocks: dict[Block, float]
    letterings: dict[str, float]
    columns: int = 1


_ARTICLE = _Genre(
    {blocks.paragraph: 8, blocks.heading: 2.5, blocks.title: 0.5, tables.table: 1,
     blocks.listing: 1, blocks.figure: 1, blocks.codes: 0.7, blocks.divider: 0.4},
    _PRINT, columns=3,
)  # fmt: skip
_RECEIPT = _Genre(
    {tables.bill: 6, blocks.heading: 1.5, forms.fields: 0.7, blocks.figure: 1, blocks.divider: 1.5,
     blocks.paragraph: 0.5, blocks.codes: 0.5},
    {"mono": 5, "text": 3, "dots": 2.5}, columns=2,
)  # fmt: skip
_VERTICAL = _Genre({blocks.vertical: 8, blocks.heading: 1, blocks.paragraph: 1}, {"text": 1})
_GENRES = {
    _ARTICLE: 20,
    _RECEIPT: 12,
    _VERTICAL: 4,
    _Genre({tables.table: 8, blocks.heading: 1, blocks.paragraph: 0.7}, _PRINT): 24,
    _Genre({forms.fields: 5, tables.table: 1.5, blocks.paragraph: 1, forms.controls: 1.5,
            blocks.heading: 1, blocks.figure: 0.7}, _PRINT): 10,
    _Genre({forms.controls: 4, blocks.paragraph: 2, blocks.heading: 1.5, tables.table: 1,
            blocks.codes: 1.5, forms.readings: 1, blocks.listing: 1}, _PRINT, columns=2): 7,
    _Genre({blocks.contents: 5, blocks.heading: 1.5, blocks.listing: 1}, _PRINT): 5,
    _Genre({blocks.codes: 5, blocks.figure: 2, blocks.paragraph: 1}, _PRINT): 5,
    _Genre({blocks.scatter: 6, blocks.figure: 1, forms.readings: 0.5}, _PRINT): 7,
    _Genre({blocks.title: 3, blocks.heading: 5, blocks.paragraph: 2}, _PRINT): 7,
    _Genre({blocks.paragraph: 6, blocks.listing: 1, forms.fields: 1, tables.table: 1},
           {"typewriter": 3, "hand": 2}): 6,
}  # fmt: skip


@dataclass
class Page:
    """`bands` are the blocks' bounds, which may each be given colours of their own."""

    sheet: Sheet
    type_size: int
    bands: list[Bounds]


def page(studio: Studio, size: tuple[int, int], type_size: float | None = None) -> Page:
    """An article, table, receipt, form, screen, index, poster or typescript."""
    rng, author = studio.rng, studio.author()
    upright = author.script.square and rng.random() < 0.3
    genre = _VERTICAL if upright else pick_weighted(rng, _GENRES)
    em = type_size or _type_size(studio, size, author.script.alphabetic)
    pens = [studio.pen(author.script, em, genre.letterings) for _ in range(2)]
    sheet, bands = Sheet(*size), []
    count = int(rng.integers(1, max(min(genre.columns, int(size[0] / 13 / em)), 1) + 1))
    margin = min(pick(rng, (0.1, 1, 2, 3.5)) * rng.uniform(0.3, 1) * em, size[0] / 8)
    gutter = rng.uniform(APART, 3) * em
    measure = (size[0] - 2 * margin + gutter) / count - gutter
    # Seen from afar, a line that stands alone must not be taken for a rule.
    airy = rng.random() < 0.12
    for place in range(count):
        left, top = margin + place * (measure + gutter), margin * rng.uniform(0.3, 1.5)
        column = Column(studio, sheet, author, pens[0], left, measure)
        if place and rng.random() < 0.2:
            sheet.shade((round(left - gutter / 2), 0, round(left - gutter / 2) + 1, size[1]))
        while top < size[1] - em:
            block = pick_weighted(rng, genre.blocks)
            block = blocks.lone_line if airy and rng.random() < 0.7 else block
            bottom = block(replace(column, pen=pens[rng.random() < 0.25]), top)
            gap = log_uniform(rng, *((2, 16) if airy else (0.4, 2.5))) * em
            bands.append(
                (left - 0.6 * em, top - 0.2 * em, left + measure + 0.6 * em, bottom + gap / 2)
            )
            top = bottom + gap
    return Page(sheet, round(em), bands)


def prose(studio: Studio, size: tuple[int, int]) -> Page:
    """Text from edge to edge, as in the middle of a book's page."""
    author = studio.author()
    em = min(log_uniform(studio.rng, 12, 28), min(size) / 6)
    pen = studio.pen(author.script, em, _PRINT)
    sheet = Sheet(*size)
    blocks.paragraph(Column(studio, sheet, author, pen, em, size[0] - 2 * em), em, size[1])
    return Page(sheet, pen.size, [])


def _type_size(studio: Studio, size: tuple[int, int], alphabetic: bool) -> float:
    low, high = pick_weighted(studio.rng, {(12, 15): 1, (15, 30): 7, (30, 48): 2})
    wanted = max(log_uniform(studio.rng, low, high), 0 if alphabetic else 17)
    return min(wanted, max(min(size) / 12, 12))
