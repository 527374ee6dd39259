"""Tables and receipts. Each cell is a line of its own."""

from dataclasses import replace
from itertools import count

from . import tokens
from .blocks import Column, divider
from .chance import log_uniform, pick, pick_weighted
from .pens import Line
from .sheets import APART
from .vocabulary import CASES

_RULINGS = {"grid": 5, "none": 4, "rows": 2, "columns": 1, "stripes": 1.5, "head": 1.5}
_CONTENTS = {"characters": 4, "count": 1, "amounts": 5, "references": 1.5, "words": 3.5}


def table(column: Column, top: float) -> float:
    rng, sheet, size = column.rng, column.sheet, column.pen.size
    ruling = pick_weighted(rng, _RULINGS)
    walled = ruling in ("grid", "columns")
    lowest = 1.2 if ruling in ("none", "head", "columns") else 1.35
    height = size * (
        log_uniform(rng, lowest, pick(rng, (2, 2, 3.8))) + 0.3 * column.pen.script.shaped
    )
    rows = min(int(rng.integers(3, 17)), int((sheet.height - top) / height))
    pad = size * (log_uniform(rng, 0.14, 1.2) if walled else log_uniform(rng, APART / 2, 2))
    headed = rng.random() < 0.6
    cells, widths = _cells_that_fit(column, rows, headed, pad)
    if rows < 1 or not cells:
        return top + height
    spare = pick(rng, (0, rng.random(), 1)) * (column.measure - sum(widths)) / len(widths)
    weight, level = pick(rng, (1, 1, 1, 2)), pick(rng, (90, 170, 255, 255))
    left, bottom = column.left, top + rows * height
    for lines, width in zip(cells, widths, strict=True):
        inside = replace(column, left=left + pad, measure=width + spare - 2 * pad)
        alignment = pick(rng, (0, 0, 0.5, 1, 1))
        for row, line in enumerate(lines):
            inside.write(line, top + (row + 0.5) * height + 0.32 * size, alignment)
        if walled:
            sheet.frame((left, top, left + width + spare, bottom), weight, level)
        left += width + spare
    for row in range(rows + 1):
        y = top + row * height
        if ruling in ("grid", "rows") or (ruling == "head" and row in (0, 1, rows)):
            sheet.rule(column.left, left, y, weight, level)
        elif ruling == "stripes" and row % 2 and row < rows:
            sheet.shade((column.left, y, left, y + height), level // 6)
    if headed and height > 1.45 * size and rng.random() < 0.25:
        sheet.invert((column.left, top, left, top + height))
    return bottom + weight


def _cells_that_fit(
    column: Column, rows: int, headed: bool, pad: float
) -> tuple[list[list[Line]], list[float]]:
    """The lines of each of a table's columns, and the columns' widths."""
    rng, size = column.rng, column.pen.size
    cells: list[list[Line]] = []
    widths: list[float] = []
    only = pick(rng, (None,) * 5 + ("amounts", "references", "words"))
    for _ in range(rng.integers(3, 11)):
        lines = _cells(column, only or pick_weighted(rng, _CONTENTS), rows)
        if headed and lines:
            room = max(3.5 * size, *(line.width for line in lines))
            lines[0] = column.phrase(room, str.capitalize)
        # Narrower cells of single characters would be a comb field, which is one word.
        width = max([2.1 * size, *(line.width + 2 * pad for line in lines)])
        if sum(widths) + width > column.measure:
            if len(cells) > 1:
                break
            continue
        cells.append(lines)
        widths.append(width)
    return cells, widths


def _cells(column: Column, content: str, rows: int) -> list[Line]:
    rng, pen = column.rng, column.pen
    if content == "words":
        case, room = pick(rng, CASES), rng.uniform(4, 13) * pen.size
        return [column.phrase(rng.uniform(0.6, 1) * room, case) for _ in range(rows)]
    numbers = count(pick(rng, (0, 0, 1, 7)))
    make = {
        "characters": tokens.characters(rng),
        "count": lambda: str(next(numbers)),
        "amounts": tokens.amounts(rng),
        "references": tokens.references(rng),
    }[content]
    filled = pick(rng, (1, 1, 1, 0.9, 0.6))
    return [pen.line(make() if rng.random() < filled else "") for _ in range(rows)]


def bill(column: Column, top: float) -> float:
    """A receipt's items, with counts at the left and prices at the right, then its totals."""
    rng, pen, size = column.rng, column.pen, column.pen.size
    case, pitch = pick(rng, (str.upper, str.upper, str.capitalize)), rng.uniform(1.05, 1.6)
    pitch += 0.25 * (not pen.script.alphabetic)
    counting, counts_apart = pick(rng, ("", "{}", "{}", "{}x", "{} x")), rng.random() < 0.6
    price = pick(rng, ("{}", "{}", "{}", "${}", "{} A", "{} *", "{} €", "{}T"))
    unit_prices = column.measure > 22 * size and rng.random() < 0.4
    step, indent = rng.uniform(6.6, 8) * size, rng.uniform(0.2, 1.5) * size

    def amount() -> Line:
        sign = pick(rng, ("{}",) * 8 + ("-{}", "{}-"))
        return pen.line(price.format(sign.format(f"{log_uniform(rng, 0.1, 400):.2f}")))

    baselines = column.rows(top, pitch, int(rng.integers(3, 15)))
    for baseline in baselines:
        total, number = amount(), pen.line(counting.format(int(log_uniform(rng, 1, 10))))
        column.write(total, baseline, 1)
        room = column.measure - total.width
        if unit_prices:
            each = amount()
            replace(column, measure=column.measure - step).write(each, baseline, 1)
            room = column.measure - step - each.width
        start = len(counting.format(1)) * 0.6 * size + (APART * size + indent) * bool(counting)
        item = column.phrase(rng.uniform(0.55, 1) * (room - start - APART * size), case)
        if not item.words:
            continue
        if counts_apart:
            column.write(number, baseline)
            column.indented(start).write(item, baseline)
        else:
            column.write(replace(item, words=number.words + item.words), baseline)
    top = divider(column, baselines[-1] + 0.6 * size) + 0.3 * size
    baselines = column.rows(top, pitch, int(rng.integers(1, 4)))
    for baseline in baselines:
        total = amount()
        room = min(7 * size, column.measure - total.width - APART * size)
        column.write(column.phrase(room, case), baseline)
        column.write(total, baseline, 1)
    return baselines[-1] + 0.3 * size
