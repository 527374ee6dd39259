"""Opening and rendering PDFs, with pdfium. Pages count from 1, and a scale is pixels per point."""

import ctypes
import math
import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .errors import InputError

PdfSource = str | os.PathLike[str] | bytes

DEFAULT_SCALE = 200 / 72
MAX_PIXELS = 40_000_000
_SCAN_COVER = 0.7
# Below this, a picture that fills the page is a backdrop, and the text over it needs more pixels.
_LEAST_SCAN_SCALE = 0.95
_UNIT_SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float64)
# pdfium is not thread-safe, even between different documents.
_LOCK = threading.RLock()


class Placed(NamedTuple):
    """An object on a page, and the 3x3 matrix from its container's space to the page's."""

    handle: Any
    kind: int
    outer: NDArray[np.float64]


class Page:
    """One page as a viewer shows it: cropped and turned. Valid only inside `open_page`.

    Attributes:
        handle: pypdfium2's page.
        points: width and height, in points.
    """

    def __init__(self, handle: Any) -> None:
        self.handle = handle
        self.points: tuple[float, float] = handle.get_size()

    def size(self, scale: float | None = None) -> tuple[int, int]:
        """Width and height in pixels, by default at `default_scale`."""
        scale = scale or self.default_scale()
        return max(round(self.points[0] * scale), 1), max(round(self.points[1] * scale), 1)

    def default_scale(self, max_pixels: int = MAX_PIXELS) -> float:
        """A scan's own resolution, and otherwise 200 dpi."""
        return min(self.scan_scale or DEFAULT_SCALE, self.largest_scale(max_pixels))

    def largest_scale(self, max_pixels: float) -> float:
        return math.sqrt(max_pixels / max(math.prod(self.points), 1))

    @cached_property
    def scan_scale(self) -> float | None:
        """The resolution of the picture that covers most of the page, if there is one."""
        scales = [
            math.sqrt(pixels / area)
            for corners, pixels in self.pictures()
            if (area := abs(np.linalg.det(corners[[1, 3]] - corners[0])))
            > _SCAN_COVER * math.prod(self.points)
        ]
        return max((scale for scale in scales if scale >= _LEAST_SCAN_SCALE), default=None)

    def pictures(self) -> Iterator[tuple[NDArray[np.float64], int]]:
        """Each picture's (4, 2) corners in the PDF's own coordinates, and its count of pixels."""
        from pypdfium2 import raw

        width, height = ctypes.c_uint(), ctypes.c_uint()
        for placed in self.objects:
            if placed.kind == raw.FPDF_PAGEOBJ_IMAGE:
                raw.FPDFImageObj_GetImagePixelSize(placed.handle, width, height)
                corners = transform(_UNIT_SQUARE, placed.outer @ _matrix(placed.handle))
                yield corners, width.value * height.value

    @cached_property
    def objects(self) -> list[Placed]:
        """Everything that the page draws, with the content of nested forms, in drawing order."""
        from pypdfium2 import raw

        def walk(handles: Iterator[Any], outer: NDArray[np.float64]) -> Iterator[Placed]:
            for handle in handles:
                kind = raw.FPDFPageObj_GetType(handle)
                if kind == raw.FPDF_PAGEOBJ_FORM:
                    count = raw.FPDFFormObj_CountObjects(handle)
                    inner = (raw.FPDFFormObj_GetObject(handle, index) for index in range(count))
                    yield from walk(inner, outer @ _matrix(handle))
                else:
                    yield Placed(handle, kind, outer)

        page = self.handle.raw
        count = raw.FPDFPage_CountObjects(page)
        return list(
            walk((raw.FPDFPage_GetObject(page, index) for index in range(count)), np.eye(3))
        )

    def to_pixels(self, size: tuple[int, int]) -> NDArray[np.float64]:
        """The 3x3 matrix from the PDF's own coordinates to the page as rendered at this size."""
        left, bottom, right, top = self.handle.get_bbox()
        corners = np.array([[left, top, 1], [right, top, 1], [right, bottom, 1], [left, bottom, 1]])
        # The corners that the page's rotation brings to the top left, top right and bottom right.
        shown = np.roll(corners, self.handle.get_rotation() // 90, axis=0)[:3]
        return np.array([[0, size[0], size[0]], [0, 0, size[1]], [1, 1, 1]]) @ np.linalg.pinv(
            shown.T
        )

    def render(self, size: tuple[int, int]) -> NDArray[Any]:
        """(height, width, 3) RGB, with annotations and filled form fields."""
        from pypdfium2 import PdfBitmap, raw

        with closing(PdfBitmap.new_native(*size, raw.FPDFBitmap_BGR, rev_byteorder=True)) as bitmap:
            pixels = bitmap.to_numpy()
            pixels[:] = 255
            placing = (0, 0, *size, 0, raw.FPDF_ANNOT | raw.FPDF_REVERSE_BYTE_ORDER)
            raw.FPDF_RenderPageBitmap(bitmap, self.handle, *placing)
            if self.handle.formenv:
                raw.FPDF_FFLDraw(self.handle.formenv, bitmap, self.handle, *placing)
            return np.ascontiguousarray(pixels)

    def render_without_text(self, size: tuple[int, int]) -> NDArray[Any]:
        """As `render`, but leaving out the text layer."""
        from pypdfium2 import raw

        runs = [each.handle for each in self.objects if each.kind == raw.FPDF_PAGEOBJ_TEXT]
        for run in runs:
            raw.FPDFPageObj_SetIsActive(run, False)
        try:
            return self.render(size)
        finally:
            for run in runs:
                raw.FPDFPageObj_SetIsActive(run, True)


def is_pdf(start: bytes) -> bool:
    """Whether a file that begins with these bytes is a PDF. Give it the first kilobyte."""
    return b"%PDF-" in start[:1024]


def page_count(source: PdfSource) -> int:
    with _open_document(source) as document:
        return len(document)


def page_size(source: PdfSource, number: int) -> tuple[int, int]:
    """Width and height in pixels, at the page's default scale."""
    with open_page(source, number) as page:
        return page.size()


def render_page(
    source: PdfSource, number: int, size: tuple[int, int] | None = None
) -> NDArray[Any]:
    """(height, width, 3) RGB, at this width and height or else at the page's default scale."""
    with open_page(source, number) as page:
        return page.render(size or page.size())


@contextmanager
def open_page(source: PdfSource, number: int) -> Iterator[Page]:
    """Other threads that want pdfium wait until the page is closed."""
    with _open_document(source) as document:
        if not 1 <= number <= len(document):
            raise InputError(f"has no page {number}, only {len(document)}", _name(source))
        with closing(document[number - 1]) as handle:
            yield Page(handle)


def transform(points: NDArray[np.floating], matrix: NDArray[np.floating]) -> NDArray[np.float64]:
    """(..., 2) points through a 3x3 affine matrix."""
    return np.asarray(points @ matrix[:2, :2].T + matrix[:2, 2], np.float64)


@contextmanager
def _open_document(source: PdfSource) -> Iterator[Any]:
    import pypdfium2
    from pypdfium2 import raw

    with _LOCK, ExitStack() as stack:
        try:
            data = source if isinstance(source, bytes) else stack.enter_context(open(source, "rb"))
            document = stack.enter_context(closing(pypdfium2.PdfDocument(data)))
            # XFA forms need a build of pdfium with a script engine; their fallback is drawn anyway.
            if document.get_formtype() == raw.FORMTYPE_ACRO_FORM:
                document.init_forms()
            yield document
        except pypdfium2.PdfiumError as error:
            is_locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
            cause = "encrypted; save it without a password" if is_locked else "damaged or cut off"
            raise InputError(f"the PDF is {cause}", _name(source)) from None
        except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
            raise InputError(error.strerror or str(error), error.filename) from None


def _name(source: PdfSource) -> str | None:
    return None if isinstance(source, bytes) else os.fspath(source)


def _matrix(handle: Any) -> NDArray[np.float64]:
    from pypdfium2 import raw

    m = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(handle, m)
    return np.array([[m.a, m.c, m.e], [m.b, m.d, m.f], [0, 0, 1]])
