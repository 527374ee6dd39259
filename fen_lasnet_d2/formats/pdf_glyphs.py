"""The characters of a PDF's text layer, with their places on the rendered page."""

import ctypes
import re
import sys
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..geometry.boxes import Array, Indices, Mask, bounds, bounds_to_quads
from ..pdf import Page, transform

_MATH_FONT = re.compile(
    rb"(?i)cm(mi|b?sy|ex)|ms[ab]m|math|rsfs|eu[fs][mb]|eurm|[tp]xb?(mi|sy|ex)|mt2?(mi|sy|ex)|"
    rb"stmary|wasy|esint|symbol|dingbat|wingding|^(\w+\+)?(xy|line\d|lcircle)"
)
_LINE_END_HYPHENS = (2, 0xFFFE)
_MOST_TILT = 0.02


@dataclass
class Glyphs:
    """One row for each drawn character, in the text layer's order.

    Attributes:
        chars: the characters.
        tight: (N, 4) boxes of their ink.
        loose: (N, 4) boxes that also hold their advance.
        origin: (N, 2) where each starts on its baseline.
        em: the font's size.
        quarters: how often each is turned by 90 degrees counter-clockwise; -1 at any other
            angle, or mirrored.
        is_math: set in a font of symbols.
        token: a number that rises after each space in the text layer.
    """

    chars: NDArray[np.str_]
    tight: Array
    loose: Array
    origin: Array
    em: Array
    quarters: Indices
    is_math: Mask
    token: Indices

    def __len__(self) -> int:
        return len(self.chars)

    def __getitem__(self, index: Mask | Indices) -> "Glyphs":
        return Glyphs(*(getattr(self, field.name)[index] for field in fields(self)))

    def transformed(self, matrix: Array) -> "Glyphs":
        """Through a 3x3 matrix that scales evenly, and turns only by quarters."""
        return replace(
            self,
            tight=bounds(transform(bounds_to_quads(self.tight), matrix)),
            loose=bounds(transform(bounds_to_quads(self.loose), matrix)),
            origin=transform(self.origin, matrix),
            em=self.em * np.sqrt(abs(np.linalg.det(matrix))),
        )


def read_glyphs(page: Page) -> Glyphs:
    """In the PDF's own coordinates, but with `quarters` as the page is shown."""
    from pypdfium2 import raw

    layer = page.handle.get_textpage()
    text = layer.raw
    left, right, bottom, top, x, y = (ctypes.c_double() for _ in range(6))
    loose = raw.FS_RECTF()
    styles: dict[int, tuple[float, ...] | None] = {}
    chars, rows, token = [], [], 0
    for index in range(layer.count_chars()):
        code = raw.FPDFText_GetUnicode(text, index)
        char = "-" if code in _LINE_END_HYPHENS else chr(min(code, sys.maxunicode))
        # Fonts without a Unicode table use the control codes for letters, so `isspace` is too wide.
        run = None if char in " \xa0\u3000" else raw.FPDFText_GetTextObject(text, index)
        if not run or (char in "\r\n\t" and raw.FPDFText_IsGenerated(text, index)):
            token += 1
            continue
        address = ctypes.addressof(run.contents)
        if address not in styles:
            styles[address] = _style(text, index, run)
        if style := styles[address]:
            raw.FPDFText_GetCharBox(text, index, left, right, bottom, top)
            raw.FPDFText_GetLooseCharBox(text, index, loose)
            raw.FPDFText_GetCharOrigin(text, index, x, y)
            chars.append(char if char.isprintable() else "\ufffd")
            tight = left.value, bottom.value, right.value, top.value
            wide = loose.left, loose.bottom, loose.right, loose.top
            rows.append((*tight, *wide, x.value, y.value, token, *style))
    layer.close()
    table = np.array(rows, np.float64).reshape(-1, 17)
    tokens, size, is_math, a, b, c, d = table[:, 10:].T
    area, stretch = a * d - b * c, np.maximum(np.hypot(a, b), 1e-9)
    turns = np.arctan2(b, a) / (np.pi / 2) + 2 * (size < 0) - page.handle.get_rotation() / 90
    is_level = (abs(turns - np.rint(turns)) < _MOST_TILT / (np.pi / 2)) & (area > 0)
    glyphs = Glyphs(
        np.array(chars, "U1"),
        table[:, :4],
        table[:, 4:8],
        table[:, 8:10],
        abs(size * area) / stretch,
        np.where(is_level, np.rint(turns) % 4, -1).astype(int),
        is_math > 0,
        tokens.astype(int),
    )
    has_extent = (table[:, 2:4] > table[:, :2]).all(axis=1)
    return glyphs[has_extent & (glyphs.em > 0) & np.isfinite(table).all(axis=1)]


def _style(text: Any, index: int, run: Any) -> tuple[float, ...] | None:
    """A run's font size, whether it is math, and its matrix. None if it is invisible, as OCR is."""
    from pypdfium2 import raw

    if raw.FPDFTextObj_GetTextRenderMode(run) == raw.FPDF_TEXTRENDERMODE_INVISIBLE:
        return None
    name, matrix = ctypes.create_string_buffer(128), raw.FS_MATRIX()
    raw.FPDFText_GetFontInfo(text, index, name, len(name), None)
    raw.FPDFText_GetMatrix(text, index, matrix)
    is_math = bool(_MATH_FONT.search(name.value))
    return raw.FPDFText_GetFontSize(text, index), is_math, matrix.a, matrix.b, matrix.c, matrix.d
