import io
import os
import pickle
import struct
import zlib

import cv2
import numpy as np
import pytest
from helpers import ROOT, exif, hmean, python, sign
from PIL import Image, ImageOps

from fen_lasnet_d2.errors import InputError
from fen_lasnet_d2.images import Page, Picture, pages, read_image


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


@pytest.mark.parametrize("white", [1, 255])
@pytest.mark.parametrize("stray", [1.001, 1.02, 40, -0.02, -9, np.nan])
def test_one_stray_float_changes_nothing_else(white, stray):
    wanted = np.asarray(sign(ground="silver")[0])
    values = wanted / 255 * white
    values[0, 0] = stray * white
    assert np.array_equal(read_image(values)[1:], wanted[1:])


@pytest.mark.parametrize(
    ("black", "white"), [(-0.1, 1.1), (-20, 280), (-1, 1), (-2.1, 2.6), (0, 8)]
)
def test_floats_that_overshoot_or_were_normalised_keep_their_contrast(black, white):
    wanted = np.asarray(sign()[0])
    pixels = read_image(black + wanted / 255 * (white - black))
    assert (pixels.min(), pixels.max()) == (0, 255)
    assert np.abs(pixels.astype(int) - wanted).max() < 30


def test_exif_after_a_pngs_pixels_turns_it():
    data = encoded(sign()[0], "PNG", exif=exif(6))
    start, end = data.index(b"eXIf") - 4, data.index(b"IDAT") - 4
    late = data[:start] + data[end:-12] + data[start:end] + data[-12:]
    for source in (late, Image.open(io.BytesIO(late))):
        assert np.array_equal(read_image(source), np.rot90(sign()[0], -1))


def test_heic_is_read_and_turned_once():
    pixels = read_image(ROOT / "tests/pictures/turned.heic")
    assert pixels.shape == (96, 64, 3)
    np.testing.assert_allclose(pixels[20, [10, 50]], [(255, 255, 255), (255, 0, 0)], atol=12)


def test_avif_is_read():
    image = sign()[0].crop((40, 50, 168, 114))
    assert np.abs(read_image(encoded(image, "AVIF", speed=10)).astype(int) - image).mean() < 3


def test_a_jpeg_loads_no_library_for_other_formats():
    script = f"""
import sys
from fen_lasnet_d2.images import pages, read_image
read_image(*pages({str(ROOT / "docs/scene.jpg")!r}))
print({{"pi_heif", "pypdfium2", "torch"}} & set(sys.modules))"""
    assert python("-c", script).stdout == "set()\n"


class Tensor:
    """As PyTorch's on a GPU: NumPy cannot have it until it is detached and moved."""

    def __init__(self, array, steps=()):
        self.array, self.steps = array, steps

    def is_floating_point(self):
        return False

    def detach(self):
        return Tensor(self.array, (*self.steps, "detach"))

    def cpu(self):
        return Tensor(self.array, (*self.steps, "cpu"))

    def __array__(self, dtype=None, copy=None):
        assert set(self.steps) == {"detach", "cpu"}
        return self.array


def test_open_files_pipes_and_tensors_can_be_read_twice():
    wanted = np.asarray(sign()[0].resize((64, 40)))
    data = encoded(Image.fromarray(wanted), "PNG")
    written = io.BytesIO()
    written.write(data)
    outlet, inlet = os.pipe()
    os.write(inlet, data), os.close(inlet)
    for source in (written, f"/dev/fd/{outlet}", Tensor(wanted), Tensor(wanted.transpose(2, 0, 1))):
        picture = Picture(source)
        assert np.array_equal(picture.pixels(), wanted)
        assert np.array_equal(read_image(picture.source), wanted)
    os.close(outlet)


GREYS = [0, 102, 255]


def several_pages(format, **options):
    first, *rest = (Image.new("RGB", (36, 18), (grey,) * 3) for grey in GREYS)
    return encoded(first, format, save_all=True, append_images=rest, **options)


@pytest.mark.parametrize("format", ["PDF", "TIFF", "GIF", "PNG", "WEBP", "AVIF"])
def test_every_page_is_an_image_of_its_own(format):
    data = several_pages(format)
    listed = list(pages(data))
    assert listed == [Page(data, number) for number in (1, 2, 3)]
    for sources in (listed, pickle.loads(pickle.dumps(listed))):
        np.testing.assert_allclose([read_image(page).mean() for page in sources], GREYS, atol=3)
    assert np.array_equal(Picture(data, page=2).pixels(), read_image(listed[1]))
    assert (Picture(data).has_unread_pages, Picture(listed[0]).has_unread_pages) == (True, False)
    for number in (0, 4):
        with pytest.raises(InputError, match=f"page.* {number}"):
            Picture(data, page=number)


def test_a_pdf_of_one_page_has_a_page_number_and_a_scans_own_size():
    data = encoded(sign()[0], "PDF", resolution=300)
    assert list(pages(data)) == [Page(data, 1)]
    assert (Picture(data).source, Picture(data).size) == (Page(data, 1), (640, 400))


def test_previews_are_not_pages():
    photo, preview = Image.new("RGB", (64, 40)), Image.new("RGB", (16, 10))
    phone = encoded(photo.copy(), "MPO", save_all=True, append_images=[preview.copy()])
    photo.encoderinfo = {"tiffinfo": {254: 0}}
    tiff = encoded(preview, "TIFF", save_all=True, append_images=[photo], tiffinfo={254: 1})
    for data in (phone, tiff):
        assert list(pages(data)) == [data]
        assert (read_image(data).shape, Picture(data).has_unread_pages) == ((40, 64, 3), False)


def test_a_later_page_keeps_its_16_bits():
    arrays = [np.full((8, 8, 3), (level, 0, 1023), np.uint16) for level in (0, 1023)]
    data = cv2.imencodemulti(".tif", arrays)[1].tobytes()
    assert [read_image(page)[0, 0].tolist() for page in pages(data)] == [[255, 0, 0], [255, 0, 255]]


@pytest.mark.filterwarnings("ignore:Corrupt EXIF")
def test_a_cut_off_tiff_gives_its_whole_pages_and_then_an_error():
    data = several_pages("TIFF", compression="tiff_lzw")
    cut = data[: len(data) * 3 // 4]
    first, second, third = pages(cut)
    assert [read_image(each).mean() for each in (cut, first, second)] == [0, 0, 102]
    with pytest.raises(InputError, match="cut off"):
        read_image(third)


def test_too_many_pages_are_refused_before_the_first(monkeypatch):
    monkeypatch.setattr("fen_lasnet_d2.images.MAX_PAGES", 2)
    with pytest.raises(InputError, match="3 pages are past the limit of 2"):
        next(pages(several_pages("PDF")))
