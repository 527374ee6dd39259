"""The one image loader: whatever the user has, as the 8-bit RGB picture that a viewer shows."""

import io
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, UnidentifiedImageError
from PIL.PngImagePlugin import PngInfo

from .errors import InputError
from .files import replacing

Pixels = NDArray[Any]  # Always uint8, which OpenCV's annotations do not carry through.
ImageSource = str | os.PathLike[str] | bytes | Image.Image | NDArray[Any]

MAX_PIXELS = 300_000_000
_KINDS = "jpg jpeg jpe jfif png webp tif tiff bmp gif avif jp2 ppm pgm pbm heic heif"
SUFFIXES = frozenset(f".{kind}" for kind in _KINDS.split())
# Pillow would hand some other formats, such as EPS, to outside programs.
_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "PPM", "WEBP", "TIFF", "JPEG2000", "AVIF")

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

_MARK = "made by fen-lasnet"
_BAND_PIXELS = 250_000
_HUGE_PIXELS = 64_000_000
_PILLOW_LIMIT_LOCK = threading.Lock()


class Picture:
    """An image whose size is known, and which is decoded only as finely as it is asked for.

    Attributes:
        size: width and height as displayed.
        orientation: the EXIF orientation, from 1 to 8.
    """

    def __init__(self, source: ImageSource) -> None:
        if not isinstance(source, str | os.PathLike | bytes | Image.Image | np.ndarray):
            kind = type(source).__name__
            raise InputError(f"expected a path, bytes, a PIL image or an RGB array, not {kind}")
        self._source = source
        self._name = os.fspath(source) if isinstance(source, str | os.PathLike) else None
        self._decoded: Pixels | None = None
        self.orientation = 1
        with self._explaining_errors():
            if isinstance(source, np.ndarray):
                self._decoded = _array_to_rgb(source)
                height, width = source.shape[:2]
            else:
                with self._open() as image:
                    self.orientation = _orientation(image)
                    width, height = image.size
                    if image.format == "TIFF":  # Pillow turns these itself, size included.
                        self.orientation = 1
            if width * height > MAX_PIXELS:
                raise InputError(f"{width}x{height} is past the limit of {MAX_PIXELS:,} pixels")
        self.size = (height, width) if ORIENTATIONS[self.orientation][0] else (width, height)

    def pixels(self) -> Pixels:
        """(height, width, 3) at full resolution."""
        return self.resized(self.size)

    def scaled_size(self, scale: float) -> tuple[int, int]:
        return max(round(self.size[0] * scale), 1), max(round(self.size[1] * scale), 1)

    def resized(self, size: tuple[int, int]) -> Pixels:
        """The picture at this width and height."""
        known = self._decoded
        if known is None or known.shape[1] < min(size[0], self.size[0]):
            with self._explaining_errors():
                known = self._decoded = self._decode(size)
        return resize(known, size)

    def _decode(self, wanted: tuple[int, int]) -> Pixels:
        swap, mirror_x, mirror_y = ORIENTATIONS[self.orientation]
        with self._open() as image:
            if image is not self._source:
                image.draft(None, wanted[::-1] if swap else wanted)
            if image is not self._source and _is_deep_colour(image):
                pixels = _array_to_rgb(self._decode_deep_colour())
            else:
                # Only TIFF checks the limit again as it loads.
                is_huge = image.format == "TIFF" and image.width * image.height > _HUGE_PIXELS
                with _our_pixel_limit() if is_huge else nullcontext():
                    image.load()
                pixels = _pillow_to_rgb(image)
        if swap:
            pixels = cv2.transpose(pixels)
        if mirror_x or mirror_y:
            pixels = cv2.flip(pixels, -1 if mirror_x and mirror_y else int(mirror_x))
        return pixels

    def _decode_deep_colour(self) -> NDArray[Any]:
        # Pillow keeps only the top byte of each channel, which is empty in 10- or 12-bit data.
        data = Path(self._name).read_bytes() if self._name else self._source
        assert isinstance(data, bytes)
        array = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
        if array is None:
            raise InputError("the image is damaged or cut off")
        return array[..., [2, 1, 0, 3][: array.shape[2]]]

    @contextmanager
    def _open(self) -> Iterator[Image.Image]:
        source = self._source
        if isinstance(source, Image.Image):
            yield source
            return
        assert not isinstance(source, np.ndarray)
        with io.BytesIO(source) if isinstance(source, bytes) else open(source, "rb") as file:
            with _our_pixel_limit():
                image = Image.open(file, formats=_FORMATS)
            yield image

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except UnidentifiedImageError:
            apple = str(self._name).lower().endswith((".heic", ".heif"))
            cause = "HEIC cannot be read; save it as JPEG" if apple else "not an image"
            raise InputError(cause, self._name) from None
        except InputError as error:
            raise InputError(error.cause, self._name) from None
        except Exception as error:  # The decoders raise errors of a dozen kinds on damaged files.
            cause = getattr(error, "strerror", None) or f"the image is damaged or cut off ({error})"
            raise InputError(cause, self._name) from None


def read_image(source: ImageSource) -> Pixels:
    """(height, width, 3) RGB, as displayed."""
    return Picture(source).pixels()


def write_image(path: Path, pixels: Pixels) -> None:
    """Save RGB pixels as JPEG or PNG, by the suffix, and mark the file as ours."""
    marks = PngInfo()
    marks.add_text("comment", _MARK)
    kind = "PNG" if path.suffix.lower() == ".png" else "JPEG"
    with replacing(path) as partial:
        Image.fromarray(pixels).save(
            partial, kind, quality=92, compress_level=1, comment=_MARK, pnginfo=marks
        )


def is_ours(path: Path) -> bool:
    """Whether `write_image` made this file, so that replacing it loses nothing."""
    with path.open("rb") as file:
        return _MARK.encode() in file.read(128)


def resize(pixels: Pixels, size: tuple[int, int]) -> Pixels:
    """Resize to (width, height) without aliasing."""
    # Exact halvings and one bilinear step are several times faster than one area resize.
    while pixels.shape[1] >= 2 * size[0] and pixels.shape[0] >= 2 * size[1]:
        half = pixels.shape[1] // 2, pixels.shape[0] // 2
        pixels = cv2.resize(pixels, half, interpolation=cv2.INTER_LINEAR)
    if pixels.shape[1::-1] == size:
        return pixels
    return cv2.resize(pixels, size, interpolation=cv2.INTER_LINEAR)


@contextmanager
def _our_pixel_limit() -> Iterator[None]:
    """Pillow's limit is a global, and below what cameras make. `Picture` checks its own."""
    with _PILLOW_LIMIT_LOCK:
        theirs, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS = theirs


def _orientation(image: Image.Image) -> int:
    # The base method reads only the header; PNG's own would decode the whole image.
    orientation = Image.Image.getexif(image).get(ExifTags.Base.Orientation, 1)
    return orientation if orientation in ORIENTATIONS else 1


def _is_deep_colour(image: Image.Image) -> bool:
    tiles = getattr(image, "tile", [])
    return (
        image.mode in ("RGB", "RGBA")
        and any(";16" in str(tile.args) for tile in tiles[:1])
        and (image.format in ("PNG", "TIFF"))
    )


def _pillow_to_rgb(image: Image.Image) -> Pixels:
    if not image.mode.startswith(("I", "F")):
        mode = "RGBA" if image.has_transparency_data else "RGB"
        image = image if image.mode == mode else image.convert(mode)
    return _array_to_rgb(_to_array(image))


def _to_array(image: Image.Image) -> NDArray[Any]:
    """`np.asarray` makes two passing copies, so a large image goes over in bands."""
    rows = max(_BAND_PIXELS // max(image.width, 1), 1)
    if rows >= image.height:
        return np.asarray(image)
    first = np.asarray(image.crop((0, 0, image.width, 1)))
    array = np.empty((image.height, *first.shape[1:]), first.dtype)
    for top in range(0, image.height, rows):
        array[top : top + rows] = image.crop((0, top, image.width, min(top + rows, image.height)))
    return array


def _array_to_rgb(array: NDArray[Any]) -> Pixels:
    channels = array.shape[2] if array.ndim == 3 else 1
    if array.ndim not in (2, 3) or channels > 4 or not array.size or array.dtype.kind not in "buif":
        raise InputError(
            f"expected numbers of shape (height, width, 3), not {array.dtype} of {array.shape}"
        )
    array = np.atleast_3d(array)
    has_alpha = channels in (2, 4)
    colour = np.ascontiguousarray(_to_8_bits(array[..., :-1] if has_alpha else array))
    if colour.shape[2] == 1:
        colour = cv2.cvtColor(colour, cv2.COLOR_GRAY2RGB)
    if has_alpha and array[..., -1].min() < array[..., -1].max():
        return _flatten(colour, _to_8_bits(array[..., -1]))
    return colour


def _to_8_bits(array: NDArray[Any]) -> Pixels:
    """Deep data is scaled from the bit depth that it uses, or stretched if it is crowded."""
    if array.dtype == np.uint8:
        return array
    values = np.nan_to_num(array.astype(np.float32), copy=False, posinf=0, neginf=0)
    low, high = float(values.min()), float(values.max())
    white = 1.0 if high <= 1 else 2.0 ** max(8, int(np.ceil(high)).bit_length()) - 1
    black = 0.0
    if low < 0 or (white > 255 and high - low < white / 4):
        black, white = low, max(high, low + 1e-6)
    values -= black
    values *= 255 / (white - black)
    return np.rint(values, out=values).astype(np.uint8)


def _flatten(colour: Pixels, alpha: Pixels) -> Pixels:
    """Lay the picture on white, black or grey: whichever hides least of its outline."""
    outline = cv2.compare(alpha, cv2.erode(alpha, np.ones((3, 3), np.uint8)), cv2.CMP_GT)
    grey = cv2.cvtColor(colour, cv2.COLOR_RGB2GRAY)
    counts = cv2.calcHist([grey], [0], outline, [256], [0, 256]).ravel()
    ground = min(
        (255, 0, 128), key=lambda level: counts @ np.exp(-abs(np.arange(256) - level) / 30)
    )
    flat = Image.new("RGB", colour.shape[1::-1], (ground,) * 3)
    flat.paste(Image.fromarray(colour), mask=Image.fromarray(alpha))
    return np.asarray(flat)
