"""Opening a file with Pillow, and what it says before it is decoded: its turn and its pages."""

import struct
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

from PIL import ExifTags, Image, UnidentifiedImageError
from PIL.PngImagePlugin import PngImageFile, PngStream

# Pillow would hand some other formats, such as EPS, to outside programs.
_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "PPM", "WEBP", "TIFF", "JPEG2000", "AVIF")
_PNG_METADATA = (b"eXIf", b"tEXt", b"zTXt", b"iTXt")
_PILLOW_LIMIT_LOCK = threading.Lock()


def open_image(file: BinaryIO) -> Image.Image | None:
    """None for a file that is in none of our formats."""
    with suppress(UnidentifiedImageError), without_pillows_limit():
        return Image.open(file, formats=_FORMATS)
    file.seek(0)
    if file.read(8)[4:] != b"ftyp":
        return None
    import pi_heif

    file.seek(0)
    # Registering the plugin would change what Pillow opens for the whole host program.
    return pi_heif.HeifImageFile(file) if pi_heif.is_supported(file) else None


@contextmanager
def without_pillows_limit() -> Iterator[None]:
    """Pillow's limit is a global, and below what cameras make. `Picture` checks its own."""
    with _PILLOW_LIMIT_LOCK:
        theirs, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS = theirs


def exif_orientation(image: Image.Image) -> int:
    """The turn that is still to be made once the image is loaded."""
    if image.format == "TIFF":  # Pillow turns these itself, size included.
        return 1
    if isinstance(image, PngImageFile) and image.tile and image.fp:
        _read_late_metadata(image)
    # The base method reads only `info`; PNG's own would decode the whole image.
    orientation = Image.Image.getexif(image).get(ExifTags.Base.Orientation, 1)
    return orientation if orientation in range(1, 9) else 1


def _read_late_metadata(image: PngImageFile) -> None:
    """A PNG's EXIF may follow its pixels, which this steps over."""
    assert image.fp
    chunks = PngStream(image.fp)
    image.fp.seek(8)
    with suppress(struct.error, SyntaxError, OSError):  # Decoding reports any damage that matters.
        while (chunk := chunks.read())[0] != b"IEND":
            kind, start, length = chunk
            if kind in _PNG_METADATA:
                chunks.call(*chunk)
            image.fp.seek(start + length + 4)
    image.info.update(chunks.im_info)


def page_frames(image: Image.Image) -> Iterator[int]:
    """The indices of the frames that are pages. Going through them may move the image."""
    if image.format == "TIFF":
        yield from _tiff_pages(image)
    else:  # A phone's JPEG has further frames for previews, depth and HDR.
        yield from range(1 if image.format == "MPO" else getattr(image, "n_frames", 1))


def _tiff_pages(image: Image.Image) -> Iterator[int]:
    has_page = False
    for frame in range(2**16):  # TIFF numbers its pages in 16 bits.
        try:
            image.seek(frame)
        except EOFError:
            break
        except Exception:  # A damaged page counts, and reading it gives the error.
            pass
        tags = image.tag_v2  # type: ignore[attr-defined]
        is_preview_or_mask = tags.get(ExifTags.Base.NewSubfileType, 0) & 0b101
        if not is_preview_or_mask and tags.get(ExifTags.Base.SubfileType) != 2:
            has_page = True
            yield frame
    if not has_page:
        yield 0
