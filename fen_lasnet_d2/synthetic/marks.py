"""Ink that is not text, and is never labelled. Each mark fills the area that it is given."""

import cv2
import numpy as np
from numpy.random import Generator

from ..images import Pixels
from .chance import pick


def matrix_code(rng: Generator, area: Pixels) -> None:
    """Like a QR code, or a Data Matrix."""
    count = pick(rng, (21, 21, 25, 29, 33, 41))
    cells = rng.random((count, count)) < 0.5
    if rng.random() < 0.8:
        rings = np.maximum(*np.abs(np.mgrid[-3:5, -3:5]))
        for corner in (cells, cells[::-1], cells[:, ::-1]):
            corner[:8, :8] = np.isin(rings, (0, 1, 3))
    else:
        cells[:, 0] = cells[-1] = True
        cells[0] = cells[:, -1] = np.arange(count) % 2 == 0
    side = min(area.shape)
    area[:side, :side] = _enlarged(cells, side, side)


def bar_code(rng: Generator, area: Pixels) -> None:
    """One row of bars, or several stacked."""
    modules = max(round(area.shape[1] / rng.uniform(1.2, 4)), 1)
    rows = pick(rng, (1, 1, 1, 1, 1, 9))
    bars = [np.repeat(np.arange(modules) % 2, rng.integers(1, 5, modules)) for _ in range(rows)]
    area[:] = _enlarged(np.array([row[:modules] == 0 for row in bars]), *area.shape[::-1])


def icon(rng: Generator, area: Pixels) -> None:
    """A star, arrow, house, gear, blob, figure or target."""
    side = min(area.shape)
    canvas = np.zeros((96, 96), np.uint8)
    kind, weight = pick(rng, ("star", "star", "outline", "blob", "figure", "target")), 7
    if kind == "figure":
        cv2.circle(canvas, (48, 24), 18, (255,), -1)
        cv2.ellipse(canvas, (48, 92), (38, 44), 0, 180, 360, (255,), -1)
    elif kind == "target":
        cv2.circle(canvas, (48, 48), 42, (255,), weight)
        cv2.circle(canvas, (48, 48), int(rng.integers(14, 28)), (255,), -1)
    else:
        if kind == "star":
            points = pick(rng, (5, 5, 6, 8, 12))
            turns = np.arange(2 * points) * np.pi / points
            reach = np.tile((44, rng.uniform(17, 34)), points)
            corners = 48 + np.stack([np.sin(turns) * reach, -np.cos(turns) * reach], axis=1)
        elif kind == "blob":
            half = np.stack([rng.uniform(4, 44, 5), np.linspace(6, 90, 5)], axis=1)
            corners = np.concatenate([half, half[::-1] * (-1, 1) + (96, 0)])
        else:
            corners = 6 + 14 * np.array(pick(rng, _OUTLINES)).reshape(-1, 2)
        if rng.random() < 0.7:
            cv2.fillPoly(canvas, [corners.astype(np.int32)], (255,))
        else:
            cv2.polylines(canvas, [corners.astype(np.int32)], True, (255,), weight)
        canvas = np.ascontiguousarray(np.rot90(canvas, pick(rng, (0, 0, 1, 3))))
    if rng.random() < 0.2:
        canvas = 255 - np.pad(canvas, 16)
    area[:side, :side] = cv2.resize(canvas, (side, side), interpolation=cv2.INTER_AREA)


def pattern(rng: Generator, area: Pixels) -> None:
    """One icon or tile, repeated as in a border, a rating or wallpaper."""
    side = max(min(round(rng.uniform(8, 40)), *area.shape), 1)
    tile = np.zeros((side, side + int(rng.integers(0, side // 2 + 1))), np.uint8)
    if rng.random() < 0.6:
        icon(rng, tile)
    else:
        quarter = rng.random((3, 3)) < 0.5
        tile[:] = _enlarged(np.pad(quarter, (0, 3), "symmetric"), *tile.shape[::-1])
    rows, columns = (max(a // b, 1) for a, b in zip(area.shape, tile.shape, strict=True))
    tiled = np.tile(tile, (rows, columns))[:, : area.shape[1]]
    area[: tiled.shape[0], : tiled.shape[1]] = tiled


def plot(rng: Generator, area: Pixels) -> None:
    """Bars, a curve or a scatter between two axes."""
    height, width = area.shape
    count, kind = int(rng.integers(5, 30)), pick(rng, ("bars", "curve", "scatter"))
    points = np.stack([np.linspace(4, width - 4, count), rng.random(count) * height], 1).astype("i")
    if kind == "curve":
        cv2.polylines(area, [points], False, (255,), pick(rng, (1, 2)), cv2.LINE_AA)
    level = int(rng.integers(90, 256))
    for x, y in points.tolist():
        if kind == "bars":
            area[y:, x : x + max(width // count // 2, 1)] = level
        elif kind == "scatter":
            cv2.circle(area, (x, y), 3, (level,), -1, cv2.LINE_AA)
    area[:, 0] = area[-1] = 255


def draw_any(rng: Generator, area: Pixels) -> None:
    if area.size:
        pick(rng, (matrix_code, matrix_code, bar_code, bar_code, icon, pattern, plot))(rng, area)


# On a grid of 6 by 6: an arrow, a house, a triangle, a heart, a bolt and a flag.
_OUTLINES = (
    (0, 2, 3, 2, 3, 0, 6, 3, 3, 6, 3, 4, 0, 4),
    (3, 0, 6, 3, 5, 3, 5, 6, 1, 6, 1, 3, 0, 3),
    (3, 0, 6, 6, 0, 6),
    (3, 2, 4, 0, 6, 1, 6, 3, 3, 6, 0, 3, 0, 1, 2, 0),
    (4, 0, 3, 2, 5, 2, 2, 6, 3, 3, 1, 3),
    (1, 0, 5, 0, 5, 6, 3, 4, 1, 6),
)


def _enlarged(cells: np.typing.NDArray[np.bool_], width: int, height: int) -> Pixels:
    ink = cells.astype(np.uint8) * 255
    return np.asarray(cv2.resize(ink, (width, height), interpolation=cv2.INTER_AREA), np.uint8)
