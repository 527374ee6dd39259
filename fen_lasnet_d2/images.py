"""The one loader of images and pages: whatever the user has, as the RGB that a viewer shows."""

import io
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import IO, Any, BinaryIO, Protocol

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from . import pdf
from .errors import InputError
from .headers import exif_orientation, open_image, page_frames, without_pillows_limit
from .rgb import array_to_rgb, pillow_to_rgb

Pixels = NDArray[Any]  # Always uint8, which OpenCV's annotations do not carry through.

MAX_PIXELS = 300_000_000
MAX_PAGES = 10_000
_KINDS = "jpg jpeg jpe jfif png apng webp tif tiff bmp gif avif jp2 ppm pgm pbm heic heif hif"
SUFFIXES = frozenset(f".{kind}" for kind in _KINDS.split())
SUFFIXES_WITH_PDF = SUFFIXES | {".pdf"}

# For each EXIF orientation: swap the axes, then mirror x, then mirror y.
ORIENTATIONS = {
    1: (False, False, False),
    2: (False, True, False),
    3: (False, True, True),
    4: (False, False, True),
    5: (True, False, False),
    6: (True, True, False),
    7: (True, True, True),
    8: (True, False, True),
}

_HUGE_PIXELS = 64_000_000
_JPEG_START = b"\xff\xd8\xff"


class Tensor(Protocol):
    def __array__(self) -> NDArray[Any]: ...


@dataclass(frozen=True)
class Page:
    """One page of a PDF or TIFF, or one frame of an animation. It serves wherever an image does.

    Attributes:
        number: from 1.
        decoded: a frame's pixels. Frames build on one another, so `pages` decodes each in passing.
    """

    source: "ImageSource" = field(repr=False)
    number: int
    decoded: Pixels | None = field(default=None, repr=False, compare=False, kw_only=True)

    def __reduce__(self) -> tuple[Any, ...]:
        return Page, (self.source, self.number)


_File = str | os.PathLike[str] | bytes
ImageSource = _File | IO[bytes] | Image.Image | NDArray[Any] | Tensor | Page


class Picture:
    """An image whose size is known, and which is decoded only as finely as it is asked for.

    Attributes:
        size: width and height as displayed.
        orientation: the EXIF orientation, from 1 to 8.
        source: the same image in a form that can be read again, as a pipe cannot.
        has_unread_pages: no page was asked for, and this is only the first of several.
    """

    def __init__(self, source: ImageSource, page: int | None = None) -> None:
        """`page` counts from 1."""
        self._decoded: Pixels | None = None
        if isinstance(source, Page):
            self._decoded = source.decoded if page in (None, source.number) else None
            page = source.number if page is None else page
            source = source.source
        self._name = name_of(source)
        self._page, self._frame = 1 if page is None else page, 0
        self.orientation, self.has_unread_pages, self._is_pdf = 1, False, False
        with _explaining_errors(self._name):
            self._content = _rereadable(source)
            if self._page < 1:
                raise InputError(f"pages count from 1, not from {page}")
            if self._decoded is None:
                width, height = self._read_header(is_page_chosen=page is not None)
            else:
                height, width = self._decoded.shape[:2]
            _check_size(width, height)
        self.size = (height, width) if ORIENTATIONS[self.orientation][0] else (width, height)
        self.source: ImageSource = self._content
        if page is not None or self._is_pdf or self.has_unread_pages:
            self.source = Page(self._content, self._page, decoded=self._decoded)

    def pixels(self) -> Pixels:
        """(height, width, 3) at full resolution."""
        return self.resized(self.size)

    def scaled_size(self, scale: float) -> tuple[int, int]:
        return max(round(self.size[0] * scale), 1), max(round(self.size[1] * scale), 1)

    def resized(self, size: tuple[int, int]) -> Pixels:
        """The picture at this width and height."""
        return resize(self._decoded_for(size), size)

    def at_least(self, scale: float) -> Pixels:
        """The picture at this scale, or at any finer one that is already at hand."""
        return self._decoded_for(self.scaled_size(scale))

    def _decoded_for(self, size: tuple[int, int]) -> Pixels:
        known = self._decoded
        if known is None or known.shape[1] < min(size[0], self.size[0]):
            with _explaining_errors(self._name):
                known = self._decoded = self._decode(size)
        return known

    def _read_header(self, is_page_chosen: bool) -> tuple[int, int]:
        """The width and height as stored."""
        content = self._content
        if isinstance(content, np.ndarray | Image.Image) and self._page > 1:
            raise InputError(f"an image in memory has no page {self._page}")
        if isinstance(content, np.ndarray):
            self._decoded = array_to_rgb(content)
            return content.shape[1], content.shape[0]
        if isinstance(content, Image.Image):
            self.orientation = exif_orientation(content)
            return content.size
        with _opened(content) as image:
            if image is None:
                self._is_pdf = True
                self.has_unread_pages = not is_page_chosen and pdf.page_count(content) > 1
                return pdf.page_size(content, self._page)
            frames = list(islice(page_frames(image), self._page if is_page_chosen else 2))
            if len(frames) < self._page:
                raise InputError(f"has no page {self._page}, only {len(frames)}")
            self.has_unread_pages = len(frames) > self._page
            self._frame = frames[self._page - 1]
            image.seek(self._frame)
            self.orientation = exif_orientation(image)
            return image.size

    def _decode(self, wanted: tuple[int, int]) -> Pixels:
        content = self._content
        assert not isinstance(content, np.ndarray)
        if isinstance(content, Image.Image):
            return _turned(_load(content), self.orientation)
        with _opened(content) as image:
            if image is None:
                return pdf.render_page(content, self._page, self.size)
            image.seek(self._frame)
            image.draft(None, wanted[::-1] if ORIENTATIONS[self.orientation][0] else wanted)
            pixels = _load_deep(content, self._frame) if _is_deep_colour(image) else _load(image)
        return _turned(pixels, self.orientation)


def pages(source: ImageSource) -> Iterator[ImageSource]:
    """Lazily, a `Page` for each page of a PDF or of a file with several; else the one image.

    Raises:
        InputError: for a file whose pages cannot be listed.
    """
    if isinstance(source, Page):
        yield source
        return
    with _explaining_errors(name_of(source)):
        content = _rereadable(source)
        if isinstance(content, np.ndarray | Image.Image) or _start(content) == _JPEG_START:
            yield content
            return
        with _opened(content) as image:
            count = pdf.page_count(content) if image is None else len(list(page_frames(image)))
            if count > MAX_PAGES:
                raise InputError(f"{count:,} pages are past the limit of {MAX_PAGES:,}")
            if image is None or (count > 1 and image.format in ("TIFF", "HEIF")):
                yield from (Page(content, number) for number in range(1, count + 1))
            elif count > 1:
                yield from _animation_frames(content, image, count)
            else:
                yield content


def _animation_frames(content: _File, image: Image.Image, count: int) -> Iterator[Page]:
    orientation = exif_orientation(image)
    for frame in range(count):
        image.seek(frame)
        _check_size(*image.size)
        yield Page(content, frame + 1, decoded=_turned(_load(image), orientation))


def is_image_source(value: object) -> bool:
    """Whether this is one image or file, rather than a collection of them."""
    kinds = str, os.PathLike, bytes, Image.Image, Page
    is_array = hasattr(value, "__array__") and getattr(value, "ndim", 0) < 4
    return isinstance(value, kinds) or is_array or _is_open_file(value)


def name_of(source: ImageSource | None) -> str | None:
    """The path that it was read from, if any."""
    if isinstance(source, Page):
        return name_of(source.source)
    name = getattr(source, "name", None) if _is_open_file(source) else source
    return os.fspath(name) if isinstance(name, str | os.PathLike) else None


def read_image(source: ImageSource) -> Pixels:
    """(height, width, 3) RGB, as displayed."""
    return Picture(source).pixels()


def resize(pixels: Pixels, size: tuple[int, int]) -> Pixels:
    """Resize to (width, height) without aliasing."""
    # Exact halvings and one bilinear step are several times faster than one area resize.
    while pixels.shape[1] >= 2 * size[0] and pixels.shape[0] >= 2 * size[1]:
        half = pixels.shape[1] // 2, pixels.shape[0] // 2
        pixels = cv2.resize(pixels, half, interpolation=cv2.INTER_LINEAR)
    if pixels.shape[1::-1] == size:
        return pixels
    return cv2.resize(pixels, size, interpolation=cv2.INTER_LINEAR)


def _is_open_file(value: object) -> bool:
    # A video capture has `read` too.
    return hasattr(value, "read") and hasattr(value, "close")


def _rereadable(source: Any) -> _File | Image.Image | NDArray[Any]:
    if isinstance(source, bytes | Image.Image | np.ndarray):
        return source
    if isinstance(source, str | os.PathLike):
        return Path(source).read_bytes() if stat.S_ISFIFO(os.stat(source).st_mode) else source
    if _is_open_file(source) and not isinstance(source, io.TextIOBase):
        if isinstance(source, io.IOBase) and source.seekable():
            source.seek(0)  # As Pillow does, for a buffer that was just written.
        return bytes(source.read())
    if hasattr(source, "__array__"):
        return _tensor_to_array(source)
    kinds = "a path, bytes, a binary file, a PIL image, or an RGB array or tensor"
    raise InputError(f"expected {kinds}, not {type(source).__name__}")


def _tensor_to_array(tensor: Any) -> NDArray[Any]:
    if hasattr(tensor, "detach"):  # PyTorch's may be on a GPU, or of a type that NumPy lacks.
        tensor = (tensor.float() if tensor.is_floating_point() else tensor).detach().cpu()
    array = np.asarray(tensor)
    has_channels_first = array.ndim == 3 and array.shape[0] <= 4 < array.shape[2]
    return array.transpose(1, 2, 0) if has_channels_first else array


def _binary(content: _File) -> BinaryIO:
    return io.BytesIO(content) if isinstance(content, bytes) else open(content, "rb")


def _start(content: _File, length: int = len(_JPEG_START)) -> bytes:
    with _binary(content) as file:
        return file.read(length)


@contextmanager
def _opened(content: _File) -> Iterator[Image.Image | None]:
    """None stands for a PDF."""
    with _binary(content) as file:
        image = open_image(file)
        if image is None and not pdf.is_pdf(_start(content, 1024)):
            raise InputError("not an image")
        yield image


@contextmanager
def _explaining_errors(name: str | None) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(error.cause, name) from None
    except ImportError:
        raise
    except Exception as error:  # The decoders raise errors of a dozen kinds on damaged files.
        cause = getattr(error, "strerror", None) or f"the image is damaged or cut off ({error})"
        raise InputError(cause, name) from None


def _check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise InputError(f"{width}x{height} is past the limit of {MAX_PIXELS:,} pixels")


def _load(image: Image.Image) -> Pixels:
    # Only TIFF checks Pillow's limit again as it loads.
    is_huge = image.format == "TIFF" and image.width * image.height > _HUGE_PIXELS
    with without_pillows_limit() if is_huge else nullcontext():
        image.load()
    return pillow_to_rgb(image)


def _is_deep_colour(image: Image.Image) -> bool:
    tiles = getattr(image, "tile", [])
    return (
        image.mode in ("RGB", "RGBA")
        and any(";16" in str(tile.args) for tile in tiles[:1])
        and (image.format in ("PNG", "TIFF"))
    )


def _load_deep(content: _File, frame: int) -> Pixels:
    """Pillow keeps only the top byte of each channel, which is empty in 10- or 12-bit data."""
    with _binary(content) as file:
        data = np.frombuffer(file.read(), np.uint8)
    _, arrays = cv2.imdecodemulti(data, cv2.IMREAD_UNCHANGED, None, (frame, frame + 1))
    if not arrays:
        raise InputError("the image is damaged or cut off")
    return array_to_rgb(arrays[0][..., [2, 1, 0, 3][: arrays[0].shape[2]]])


def _turned(pixels: Pixels, orientation: int) -> Pixels:
    swap, mirror_x, mirror_y = ORIENTATIONS[orientation]
    if swap:
        pixels = cv2.transpose(pixels)
    if mirror_x or mirror_y:
        pixels = cv2.flip(pixels, -1 if mirror_x and mirror_y else int(mirror_x))
    return pixels
