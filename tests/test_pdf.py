from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from made_pdfs import make_pdf, picture, stream, text

from fen_lasnet_d2 import pdf
from fen_lasnet_d2.errors import InputError

RED_CORNER = "1 0 0 rg 0 150 50 50 re f"


def test_a_page_is_rendered_as_rgb_at_200_dpi_or_at_a_given_size(tmp_path):
    path = tmp_path / "two.pdf"
    path.write_bytes(make_pdf("", RED_CORNER, size=(360, 180)))
    assert pdf.page_count(path) == 2
    assert pdf.page_size(path, 2) == (1000, 500)
    assert pdf.render_page(path, 1).min() == 255
    pixels = pdf.render_page(path, 2, (181, 90))
    assert pixels.shape == (90, 181, 3)
    assert pixels[5, 5].tolist() == [255, 0, 0]


def test_a_scan_keeps_its_resolution_also_inside_a_form():
    form = stream(picture(0, 0, 60, 40), "/Subtype /Form /BBox [0 0 60 40] /Resources 3 0 R")
    data = make_pdf(
        picture(0, 0, 30, 20),
        "0.5 0 0 0.5 0 0 cm /Extra Do",
        picture(0, 0, 10, 10),
        size=(30, 20),
        extra=[form],
    )
    assert [pdf.page_size(data, number) for number in (1, 2, 3)] == [(60, 40), (60, 40), (83, 56)]


def test_a_coarse_backdrop_is_not_a_scan_and_a_poster_is_limited():
    assert pdf.page_size(make_pdf(picture(0, 0, 360, 180), size=(360, 180)), 1) == (1000, 500)
    poster = pdf.page_size(make_pdf("", size=(14000, 14000)), 1)
    assert np.prod(poster) == pytest.approx(pdf.MAX_PIXELS, rel=1e-3)


def test_leaving_out_the_text_does_not_last():
    with pdf.open_page(make_pdf(text(20, 100, "Hello")), 1) as page:
        assert page.render_without_text((300, 200)).min() == 255
        assert page.render((300, 200)).min() < 128


def test_unreadable_files_are_explained(tmp_path):
    lock = f"<< /Filter /Standard /V 1 /R 2 /P -4 /O <{'ab' * 32}> /U <{'cd' * 32}> >>"
    locked = make_pdf("", trailer="/Encrypt 5 0 R /ID [<00> <00>]", extra=[lock])
    for source, number, message in [
        (locked, 1, "encrypted"),
        (b"%PDF-1.7\nnothing", 1, "damaged"),
        (tmp_path / "absent.pdf", 1, "absent.pdf"),
        (make_pdf(""), 2, "no page 2"),
    ]:
        with pytest.raises(InputError, match=message):
            pdf.render_page(source, number)


def test_threads_take_turns():
    data = make_pdf(text(20, 100, "Hello"))
    with ThreadPoolExecutor(4) as pool:
        pages = list(pool.map(lambda _: pdf.render_page(data, 1, (150, 100)), range(24)))
    assert all(np.array_equal(page, pages[0]) for page in pages)
