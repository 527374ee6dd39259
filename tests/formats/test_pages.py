"""Records of pages, and PDFs as labels."""

import json

import numpy as np
import pytest
from made_pdfs import make_pdf, picture, text
from made_sets import LINE, QUAD, make
from PIL import Image

from fen_lasnet_d2.errors import InputError
from fen_lasnet_d2.formats.annotations import LabelledImage, Region
from fen_lasnet_d2.formats.pages import page_of
from fen_lasnet_d2.formats.reading import read_set
from fen_lasnet_d2.formats.writing import OUTPUT_FORMATS, write_set
from fen_lasnet_d2.images import Picture

PAGES = text(20, 150, "Market street"), text(90, 50, "Hotel")


@pytest.fixture
def pdf(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/a.pdf").write_bytes(make_pdf(*PAGES))
    return tmp_path / "docs/a.pdf"


@pytest.fixture
def tiff(tmp_path):
    (tmp_path / "scans").mkdir()
    first, second = Image.new("L", (100, 60)), Image.new("L", (120, 70))
    first.save(tmp_path / "scans/a.tif", save_all=True, append_images=[second])
    return tmp_path / "scans/a.tif"


def texts(labelled):
    return [(image.name, image.page, [r.text for r in image.regions]) for image in labelled.images]


def output_for(folder, format):
    return folder / {"coco": "a.json", "jsonl": "a.jsonl", "paddle": "a.txt"}.get(format, "")


@pytest.mark.parametrize(
    ("format", "first"), [(None, ["Market", "street"]), ("pdf-lines", ["Market street"])]
)
def test_a_pdf_or_a_folder_of_them_is_labelled_by_its_text(pdf, format, first):
    make(pdf.parent, {"README.txt": "Our invoices"})
    for source in pdf, pdf.parent:
        labelled = read_set(source, format)
        assert texts(labelled) == [("a.pdf", 1, first), ("a.pdf", 2, ["Hotel"])]
        assert (labelled.images[1].path, labelled.images[1].size) == (pdf, Picture(pdf, 2).size)
        assert labelled.problems == []


def test_scans_and_damaged_pdfs_are_skipped_and_reported(pdf):
    pdf.write_bytes(make_pdf(picture(0, 0, 60, 40), text(5, 9, "Hi"), size=(60, 40)))
    pdf.with_name("b.pdf").write_bytes(b"%PDF-1.7 cut")
    labelled = read_set(pdf.parent)
    scan, damaged = map(str, labelled.problems)
    assert "a.pdf: page 1: is a scan" in scan and "b.pdf" in damaged
    assert texts(labelled) == [("a.pdf", 2, ["Hi"])]
    with pytest.raises(InputError, match=r"b\.pdf"):
        read_set(pdf.with_name("b.pdf"))


def test_stray_pdfs_change_nothing_in_another_set(pdf):
    with pytest.raises(InputError, match="no labels found"):
        read_set(make(pdf.parent, {"a.jpg": None}))
    labelled = read_set(make(pdf.parent, {"a.txt": f"{LINE},Stop"}))
    assert (texts(labelled), labelled.problems) == ([("a.jpg", None, ["Stop"])], [])


@pytest.mark.parametrize("format", OUTPUT_FORMATS)
def test_pages_are_read_back_from_beside_their_file(tiff, format):
    images = [
        LabelledImage("a.tif", [Region(np.array(QUAD), f"p{page}")], tiff, size, page=page)
        for page, size in ((1, (100, 60)), (2, (120, 70)))
    ]
    write_set(images, format, output_for(tiff.parent, format))
    for _ in range(2):
        back = read_set(tiff.parent)
        assert [(page_of(each), each.size, each.regions[0].text) for each in back.images] == [
            (page_of(each), each.size, each.regions[0].text) for each in images
        ]
        assert back.problems == []
        for path in tiff.parent.glob("*.png"):
            path.unlink()


@pytest.mark.parametrize("format", OUTPUT_FORMATS)
def test_pages_convert_and_score_one_by_one(tmp_path, pdf, command, format):
    output = output_for(tmp_path / "out", format)
    assert command("convert", pdf, "--to", format, "--output", output)[0] == 0
    for sides in (pdf, output), (output, pdf):
        figures = json.loads(command("evaluate", *sides, "--json")[1])
        assert (figures["images"], figures["truths"], figures["hmean"]) == (2, 3, 1)


def test_a_result_counts_only_on_its_own_page(tmp_path, pdf, command):
    first, second = read_set(pdf).images
    first.page, second.page = 2, 3
    write_set([first, second], "jsonl", tmp_path / "a.jsonl")
    call = "evaluate", pdf, tmp_path / "a.jsonl", "--json", "--report", tmp_path / "a.html"
    _, output, messages = command(*call)
    assert json.loads(output)["hmean"] == 0 and "such as docs/a.pdf, page 3" in messages
    assert "a.pdf, page 2: 1 missed, 2 false" in (tmp_path / "a.html").read_text()


def test_check_draws_each_page(tmp_path, pdf, command):
    status, output, _ = command("check", pdf, "--draw", tmp_path / "drawn")
    assert status == 0 and "format: pdf" in output
    names = sorted(path.name for path in (tmp_path / "drawn").iterdir())
    assert names == ["a.pdf-page0001.png", "a.pdf-page0002.png"]


@pytest.mark.parametrize(
    ("name", "message"),
    [("a.txt", "read as the first page's"), ("gt_a.tif-page0002.txt", "1 of its pages")],
)
def test_pages_without_labels_are_reported(tiff, name, message):
    (problem,) = read_set(make(tiff.parent, {name: LINE})).problems
    assert message in problem.message
