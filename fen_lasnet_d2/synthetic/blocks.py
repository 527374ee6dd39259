"""The parts of a page. Each is set from `top` in a column, and gives its own bottom."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from .typesetting import Sheet, Style
from .vocabulary import CASES, number, pick


def fill(rng: Generator, style: Style, measure: float, shout: bool = False) -> list[str]:
    words: list[str] = []
    while True:
        text = style.script.word(rng, prose=True)
        text = text.upper() if shout else text.capitalize() if rng.random() < 0.2 else text
        measure -= style.width([text]) + style.space * style.size
        if measure < 0:
            return words
        words.append(text)


def paragraph(
    rng: Generator, sheet: Sheet, style: Style, left: float, top: float, measure: float
) -> float:
    leading, shout, count = rng.uniform(1.08, 1.7), rng.random() < 0.15, rng.integers(2, 8)
    for line in range(count):
        top += leading * style.size
        share = rng.uniform(0.2, 1) if line == count - 1 else 1
        sheet.write(fill(rng, style, share * measure, shout), style, left, top)
    return top


def heading(
    rng: Generator, sheet: Sheet, style: Style, left: float, top: float, measure: float
) -> float:
    style = replace(style, size=pick(rng, [s for s in (18, 24, 28, 48) if s > style.size]))
    words = fill(rng, style, rng.uniform(0.4, 1) * measure, shout=rng.random() < 0.5)
    indent = pick(rng, (0, 0.5)) * (measure - style.width(words))
    sheet.write(words, style, left + indent, top + style.size)
    return top + 1.2 * style.size


def table(
    rng: Generator, sheet: Sheet, style: Style, left: float, top: float, measure: float
) -> float:
    columns = max(1, round(measure / style.size / rng.uniform(7, 14)))
    cell, row_height = measure / columns, rng.uniform(1.4, 2.4) * style.size
    rule, numeric = pick(rng, (0, 120, 255)), rng.random(columns) < 0.5
    for _ in range(rng.integers(2, 7)):
        for column in range(columns):
            x = left + column * cell
            words = [number(rng)] if numeric[column] else fill(rng, style, cell - 2 * style.size)
            if rng.random() < 0.85 and style.width(words) < cell - style.size:
                sheet.write(words, style, x + style.size / 3, top + row_height / 2 + style.size / 3)
            if rule:
                corners = (round(x), round(top)), (round(x + cell), round(top + row_height))
                cv2.rectangle(sheet.ink, *corners, (rule,))
        top += row_height
    return top


def fields(
    rng: Generator, sheet: Sheet, style: Style, left: float, top: float, measure: float
) -> float:
    case, size = pick(rng, CASES[1:]), style.size
    for _ in range(rng.integers(1, 5)):
        top += rng.uniform(1.5, 2.6) * size
        name = [case(style.script.word(rng)) + ":"]
        sheet.write(name, style, left, top)
        start, end = left + style.width(name) + size, left + rng.uniform(0.6, 1) * measure
        if start < end:
            y, dash = round(top + rng.uniform(0.1, 0.35) * size), pick(rng, (1, 1, 1, 3, 5))
            sheet.ink[y : y + 1, round(start) : round(end) : dash] = 255
            answer = fill(rng, style, rng.random() * (end - start - size))
            sheet.write(answer, style, start + size, top)
    return top + 0.4 * size


def bill(
    rng: Generator, sheet: Sheet, style: Style, left: float, top: float, measure: float
) -> float:
    """A receipt's items, with their prices at the right, over a dashed rule."""
    size, leading, shout = style.size, rng.uniform(1.1, 1.6), rng.random() < 0.6
    for _ in range(rng.integers(2, 9)):
        top += leading * size
        price = [f"{rng.uniform(0, 10 ** rng.integers(1, 4)):.2f}"]
        room = measure - style.width(price)
        sheet.write(
            fill(rng, style, rng.uniform(0.4, 1) * room - 2 * size, shout), style, left, top
        )
        sheet.write(price, style, left + room, top)
    dash, y = max(size // 2, 3), round(top + 0.8 * size)
    for x in range(round(left), round(left + measure), dash):
        sheet.ink[y : y + 1 + size // 16, x : x + dash - 2] = 255
    return top + size


def controls(
    rng: Generator, sheet: Sheet, style: Style, left: float, top: float, measure: float
) -> float:
    """Rows of buttons, tick boxes or icons with their captions, some light on dark."""
    size = style.size
    for _ in range(rng.integers(1, 4)):
        kind, x = pick(rng, ("outlined", "filled", "tick box", "icon")), left
        bottom = top + rng.uniform(1.6, 2.6) * size
        middle = (top + bottom) / 2
        while words := fill(
            rng, style, min(rng.uniform(6, 12) * size, left + measure - x - 3 * size)
        ):
            indent = 0.8 * size if kind in ("outlined", "filled") else 1.6 * size
            sheet.write(words, style, x + indent, middle + size / 3)
            right = x + indent + style.width(words) + 0.8 * size
            if kind == "filled":
                button = sheet.ink[round(top) : round(bottom), round(x) : round(right)]
                button[:] = 255 - button
            elif kind == "outlined":
                cv2.rectangle(
                    sheet.ink, (round(x), round(top)), (round(right), round(bottom)), (160,)
                )
            elif kind == "tick box":
                cv2.rectangle(sheet.ink, (round(x), round(middle - size / 2), size, size), (255,))
            else:
                corners = (x, middle - size / 2) + size * rng.random((5, 2))
                cv2.fillPoly(sheet.ink, [cv2.convexHull(corners.astype("i"))], (200,), cv2.LINE_AA)
            x = right + rng.uniform(0.6, 3) * size
        top = bottom + 0.5 * size
    return top


def scribble(
    rng: Generator, sheet: Sheet, style: Style, left: float, top: float, measure: float
) -> float:
    """What is not text: a bar code or a chart."""
    x, height = round(left + rng.uniform(0, 0.6) * measure), round(rng.uniform(2, 5) * style.size)
    area = sheet.ink[round(top) :, x:][:height, : round(0.35 * measure)]
    if rng.random() < 0.5:
        area[:] = 255 * (np.cumsum(rng.random(area.shape[1]) < 0.4) % 2)
    elif area.size:
        points = rng.random((12, 2)) * area.shape[::-1]
        points[:, 0].sort()
        cv2.polylines(area, [points.astype("i")], False, (255,), 1, cv2.LINE_AA)
    return top + height
