"""Fields to fill in, and the controls of a screen."""

import string
from dataclasses import replace

from . import marks, tokens
from .blocks import Column, dashes
from .chance import pick
from .pens import Pen
from .sheets import APART
from .vocabulary import CASES

_ANSWERS = {"text": 2, "mono": 1.5, "hand": 3, "typewriter": 1.5}


def fields(column: Column, top: float) -> float:
    """Names with answers on a rule, in a box or in a comb."""
    rng, sheet, size = column.rng, column.sheet, column.pen.size
    case, kind = pick(rng, CASES[1:]), pick(rng, ("rule", "rule", "dots", "box", "comb", "bare"))
    pen = column.studio.pen(column.pen.script, size * rng.uniform(1, 1.2), _ANSWERS)
    pitch = rng.uniform(2, 3.2) if kind in ("box", "comb") else rng.uniform(1.5, 2.8)
    tab = pick(rng, (0, rng.uniform(6, 10) * size))
    baselines = column.rows(top + 0.4 * size, pitch, int(rng.integers(2, 7)))
    for y in baselines:
        name = column.pen.line(case(column.author.word()) + pick(rng, (":", ":", ":", "")))
        column.write(name, y)
        start = column.left + max(name.width + APART * pen.size, tab)
        end = column.left + rng.uniform(0.7, 1) * column.measure
        if end - start < 3 * size:
            continue
        if kind == "comb":
            _comb(column, pen, start, end, y)
            continue
        if rng.random() < 0.4:
            answer = pen.line(tokens.figure(rng))
        else:
            answer = column.phrase(rng.uniform(0.3, 1) * (end - start), pick(rng, CASES), pen)
        if answer.width < end - start and rng.random() < 0.85:
            sheet.write(answer, start, y)
        under = y + rng.uniform(0.03, 0.3) * size
        if kind == "box":
            sheet.frame((start - 0.4 * size, y - 1.2 * size, end, y + 0.5 * size))
        elif kind != "bare":
            step = 1 if kind == "rule" else max(size // 4, 3)
            dashes(sheet, start - size, end, under, step, 1 + size // 20, 1 + size // 26)
    return baselines[-1] + 0.6 * size


def _comb(column: Column, pen: Pen, left: float, right: float, baseline: float) -> None:
    """A cell for each character. The characters are still one word."""
    rng, size = column.rng, column.pen.size
    cell = rng.uniform(1, 1.45) * pen.size
    cells = int(min((right - left) / cell, 16))
    alphabet = pick(rng, (string.digits, string.ascii_uppercase))
    text = "".join(pick(rng, alphabet) for _ in range(round(rng.uniform(0.4, 1) * cells)))
    column.sheet.write(replace(pen, cell=cell, tracking=0).line(text), left, baseline)
    top, level = baseline - pick(rng, (1.15, 1.15, 0.1)) * size, pick(rng, (120, 255))
    for place in range(cells):
        x = left + place * cell
        if top < baseline - size:
            column.sheet.frame((x, top, x + cell, baseline + 0.4 * size), level=level)
        else:
            column.sheet.shade((round(x), top, round(x) + 1, baseline + 0.4 * size), level)
            column.sheet.rule(x, x + cell, baseline + 0.4 * size, level=level)


def controls(column: Column, top: float) -> float:
    """Rows of buttons, tick boxes, icons or menu items, some light on dark."""
    rng, sheet, size = column.rng, column.sheet, column.pen.size
    for _ in range(rng.integers(1, 4)):
        kind, x = pick(rng, ("outlined", "filled", "tick box", "icon", "menu")), column.left
        bottom = top + rng.uniform(1.6, 2.6) * size
        middle = (top + bottom) / 2
        indent = {"tick box": 1.5, "icon": 1.5, "menu": 0}.get(kind, 0.7) * size
        while True:
            room = min(rng.uniform(3, 10) * size, column.right - x - indent - size)
            caption = column.phrase(room, str.capitalize)
            if not caption.words:
                break
            sheet.write(caption, x + indent, middle + size / 3)
            right = x + indent + caption.width + 0.7 * size
            square = (x, middle - size / 2, x + size, middle + size / 2)
            if kind == "filled":
                sheet.invert((x, top, right, bottom))
            elif kind == "outlined":
                sheet.frame((x, top, right, bottom), level=160)
            elif kind == "tick box":
                sheet.frame(square)
            elif kind == "icon" and sheet.area(*square).size:
                marks.icon(rng, sheet.area(*square))
            x = right + rng.uniform(0.7, 3) * size
        top = bottom + 0.5 * size
    return top


def readings(column: Column, top: float) -> float:
    """A row of figures, as meters and clocks show them."""
    rng, x = column.rng, column.left
    pen = column.studio.display_pen(column.pen.size * rng.uniform(1.3, 3))
    while x + (line := pen.line(tokens.reading(rng))).width < column.right:
        column.sheet.write(line, x, top + pen.size)
        x += line.width + rng.uniform(2, 4) * pen.size
    return top + 1.25 * pen.size
