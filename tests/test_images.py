import io
import struct
import zlib

import cv2
import numpy as np
import pytest
from helpers import exif, hmean, sign
from PIL import Image, ImageOps

from fen_lasnet_d2.errors import InputError
from fen_lasnet_d2.images import Picture, read_image


def encoded(image, format, **options):
    data = io.BytesIO()
    image.save(data, format, **options)
    return data.getvalue()


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "WEBP"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_gives_the_displayed_picture(format, orientation):
    data = encoded(sign()[0].resize((64, 40)), format, exif=exif(orientation))
    wanted = ImageOps.exif_transpose(Image.open(io.BytesIO(data)))
    for source in (data, Image.open(io.BytesIO(data))):
        picture = Picture(source)
        assert picture.size == wanted.size == ((40, 64) if orientation > 4 else (64, 40))
        assert np.array_equal(picture.pixels(), wanted)


@pytest.mark.parametrize(
    ("mode", "format"),
    [
        *[(mode, "PNG") for mode in ("L", "1", "P", "LA", "RGBA")],
        *[("RGB", format) for format in ("WEBP", "TIFF", "BMP", "GIF")],
        *[("CMYK", format) for format in ("JPEG", "TIFF")],
    ],
)
def test_every_mode_and_format_gives_the_same_boxes(tmp_path, detector, mode, format):
    image, _ = sign()
    path = tmp_path / "wrong name é 写真.jpg"
    path.write_bytes(encoded(image.convert(mode, dither=Image.Dither.NONE), format))
    assert hmean(detector(image).quads, detector(path).quads, 0.8) == 1


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize(("gain", "floor"), [(257, 0), (16, 0), (4, 0), (1, 0), (8, 30_000)])
def test_16_bits_over_any_part_of_the_range(suffix, channels, gain, floor):
    wanted = np.asarray(sign(fill=(0, 0, 0) if channels == 1 else (200, 40, 0))[0])
    deep = wanted[..., ::-1][..., :channels].astype(np.uint16) * gain + floor
    pixels = read_image(cv2.imencode(suffix, deep)[1].tobytes())
    assert np.abs(pixels.astype(int) - wanted).max() <= 1


@pytest.mark.parametrize("ink", [(0, 0, 0), (255, 255, 255), (128, 128, 128)])
def test_text_on_transparency_is_found(detector, ink):
    image, quads = sign("RGBA", (*ink, 0), (*ink, 255))
    assert hmean(quads, detector(encoded(image, "PNG")).quads) == 1


def test_a_small_request_decodes_little_and_a_later_one_all():
    data = encoded(sign()[0].resize((2400, 2000)), "JPEG", exif=exif(6))
    picture = Picture(data)
    small, whole = picture.resized((250, 300)), picture.pixels()
    assert np.array_equal(whole, ImageOps.exif_transpose(Image.open(io.BytesIO(data))))
    assert np.abs(small - cv2.resize(whole, (250, 300), interpolation=3).astype(int)).mean() < 1


def test_a_callers_image_is_left_alone():
    image = Image.open(io.BytesIO(encoded(sign()[0], "JPEG")))
    Picture(image).resized((80, 50))
    assert image.size == (640, 400)


def png_header(width, height):
    chunk = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    start = b"\x89PNG\r\n\x1a\n\0\0\0\r" + chunk + struct.pack(">I", zlib.crc32(chunk))
    return start + b"\0\0\0\0IDAT"


def test_the_pixel_limit_is_ours_and_comes_before_decoding():
    theirs = Image.MAX_IMAGE_PIXELS
    assert Picture(png_header(16320, 12240)).size == (16320, 12240)
    with pytest.raises(InputError, match="60000x60000 is past the limit"):
        Picture(png_header(60000, 60000))
    assert theirs == Image.MAX_IMAGE_PIXELS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not an image"),
        (b"hello", "not an image"),
        (encoded(sign()[0], "JPEG")[:3000], "cut off"),
        (encoded(sign()[0], "PNG")[:3000], "cut off"),
        (None, "No such file"),
    ],
    ids=["empty", "text", "jpeg", "png", "missing"],
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "a.jpg").write_bytes(content)
    with pytest.raises(InputError, match=rf"a\.jpg: .*{cause}"):
        read_image(tmp_path / "a.jpg")


@pytest.mark.parametrize("source", [np.zeros((3, 50, 50)), np.zeros((0, 5, 3)), np.zeros(5), None])
def test_what_is_no_image_is_refused(source):
    with pytest.raises(InputError, match="expected"):
        read_image(source)
