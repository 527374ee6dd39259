import gzip
from functools import partial

import numpy as np
import pytest
from made_pdfs import make_pdf, text
from PIL import Image

from fen_lasnet_d2.corpus import building, generated, teacher
from fen_lasnet_d2.corpus.building import LEVELS, build_set, read_level
from fen_lasnet_d2.corpus.material import interleaved
from fen_lasnet_d2.corpus.samples import Sample
from fen_lasnet_d2.errors import InputError
from fen_lasnet_d2.pdf import render_page
from fen_lasnet_d2.synthetic.scenes import Scene

PROSE = "".join(
    text(20, y, "The Board shall hold all the dated Bonds") for y in range(180, 10, -20)
)


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content) if isinstance(content, bytes) else Image.fromarray(content).save(path)


def printed(content):
    return render_page(make_pdf(content), 1, (600, 400))


def cared_for(image):
    return [region for region in image.regions if not region.ignore]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def root(tmp_path):
    save(tmp_path / "pdfs/papers/a.pdf", make_pdf(PROSE, PROSE, ""))
    save(tmp_path / "pdfs/manuals/package/b.pdf.gz", gzip.compress(make_pdf(PROSE)))
    return tmp_path


def test_pdf_pages_have_both_levels_and_are_grey(root, command):
    assert command("corpus", root, "--only", "pdf_pages")[0] == 0
    words, lines = (read_level(root / "corpus/pdf_pages", level) for level in LEVELS)
    assert [image.name for image in words] == [image.name for image in lines]
    assert [len(image.regions) for image in words + lines] == [72] * 3 + [9] * 3
    with Image.open(lines[0].path) as image:
        assert (image.mode, image.size) == ("L", lines[0].size)
    assert 20 <= np.ptp(lines[0].regions[0].polygon[:, 1]) + 3 <= 33


def test_a_built_set_is_skipped_and_a_seed_repeats(root, command):
    folder, call = root / "corpus/pdf_pages", ("corpus", root, "--only", "pdf_pages")
    builds = []
    for number, seed in enumerate((0, 0, 1)):
        command(*call, "--seed", seed, "--size", 0.0008)
        assert "already built" in command(*call)[2]
        builds.append(contents(folder.rename(root / str(number))))
    assert builds[0] == builds[1] != builds[2]
    assert len(builds[0]) == 2 + len(LEVELS)


def test_workers_write_what_one_process_does(root, command, monkeypatch):
    command("corpus", root, "--only", "pdf_pages")
    alone = contents((root / "corpus/pdf_pages").rename(root / "alone"))
    monkeypatch.setattr(building.cv2, "getNumberOfCPUs", lambda: 2)
    command("corpus", root, "--only", "pdf_pages")
    assert contents(root / "corpus/pdf_pages") == alone


def test_missing_and_damaged_material_is_named_and_the_rest_is_built(root, command, monkeypatch):
    save(root / "pdfs/papers/cut.pdf.gz", b"not gzip")
    monkeypatch.setenv("DETECTRON2_DATASETS", str(root))
    status, _, messages = command("corpus")
    assert status == 1
    assert f"warning: {root / 'pdfs/papers/cut.pdf.gz'}" in messages
    assert f"cartons was not built: {root / 'unlabelled/cartons'}: found no images" in messages
    assert [path.name for path in (root / "corpus").iterdir()] == ["pdf_pages"]


@pytest.mark.parametrize("arguments", [("--size", 0), ("--seed", -1), ("--only", "novels")])
def test_wrong_calls(root, command, arguments):
    assert command("corpus", root, *arguments)[0] == 2


def test_a_set_that_fails_leaves_nothing(tmp_path):
    def fail():
        raise KeyboardInterrupt

    blank = partial(Sample, np.zeros((8, 8), np.uint8), [], [])
    with pytest.raises(KeyboardInterrupt):
        build_set(tmp_path / "set", [blank, fail], None, print)
    with pytest.raises(InputError, match="none of the raw material"):
        build_set(tmp_path / "set", [lambda: None], None, print)
    assert not list(tmp_path.iterdir())


def test_queues_are_mixed_by_weight():
    assert "".join(interleaved([("aaaa", 2), ("bbb", 1)])) == "abaabab"


def test_receipts_keep_their_order_and_lines_and_get_words_where_clear(tmp_path, command):
    pixels = printed(text(20, 150, "NET TOTAL 9.00") + text(20, 120, "CASH") + text(20, 60, "PAID"))
    labels = "38,79,222,79,222,103,38,103,NET TOTAL 9.00\n38,139,110,139,110,163,38,163,C A\n"
    for name, rows in (("10", labels), ("9", labels.splitlines()[0])):
        save(tmp_path / f"sroie/train/{name}.png", pixels)
        save(tmp_path / f"sroie/train/{name}.txt", rows.encode())
    assert command("corpus", tmp_path, "--only", "receipts", "--size", 0.01)[0] == 0
    words, lines = (read_level(tmp_path / "corpus/receipts", level) for level in LEVELS)
    assert [len(cared_for(image)) for image in lines + words] == [1, 2, 3, 3]
    assert lines[1].regions[0].polygon.tolist() == [[38, 79], [222, 79], [222, 103], [38, 103]]
    unlabelled = [region.polygon for region in lines[1].regions if region.ignore]
    assert unlabelled and all(250 < polygon[:, 1].mean() < 290 for polygon in unlabelled)


def test_photos_are_not_copied_and_only_cartons_have_lines(tmp_path, command):
    for folder in ("nature", "houses", "produce", "../unlabelled/cartons"):
        save((tmp_path / "backgrounds" / folder).resolve() / "a.png", printed(text(20, 99, "MILK")))
    assert command("corpus", tmp_path, "--only", "cartons", "backgrounds")[0] == 0
    (words,), (lines,) = (read_level(tmp_path / "corpus/cartons", level) for level in LEVELS)
    assert lines.name == "../../unlabelled/cartons/a.png"
    assert (len(cared_for(words)), len(cared_for(lines))) == (0, 1)
    backgrounds = read_level(tmp_path / "corpus/backgrounds", "lines")
    assert [(len(image.regions), cared_for(image)) for image in backgrounds] == [(1, [])] * 3


def test_a_huge_detection_is_believed_only_outside_nature(tmp_path, command):
    for folder in ("nature", "houses", "produce"):
        save(tmp_path / "backgrounds" / folder / "a.png", printed("100 50 80 80 re f"))
    command("corpus", tmp_path, "--only", "backgrounds")
    images = read_level(tmp_path / "corpus/backgrounds", "lines")
    counts = {image.path.parent.name: len(image.regions) for image in images}
    assert counts == {"nature": 0, "houses": 1, "produce": 1}


def test_a_missing_teacher_is_reported_once(tmp_path, command, monkeypatch):
    def absent():
        raise InputError("no teacher")

    monkeypatch.setattr(teacher, "detector", absent)
    for name in "ab":
        save(tmp_path / f"unlabelled/cartons/{name}.png", printed(""))
    status, _, messages = command("corpus", tmp_path, "--only", "cartons")
    assert (status, messages.count("no teacher")) == (1, 1)


def test_signs_are_drawn_on_the_training_part_of_the_backgrounds(tmp_path, command, monkeypatch):
    calls = []

    def generate(seed, kind, size, photos, materials):
        calls.append((seed, kind, [photo.name for photo in photos]))
        return Scene(np.zeros((8, 8, 3), np.uint8))

    monkeypatch.setattr(generated, "generate", generate)
    monkeypatch.setattr(generated, "find_spec", lambda name: True)
    for folder in ("fonts", "udhr/declaration"):
        (tmp_path / folder).mkdir(parents=True)
    call = "corpus", tmp_path, "--only", "signs", "--size", 0.0008, "--seed", 3
    assert "`backgrounds` first" in command(*call)[2]
    blank = partial(Sample, np.zeros((8, 8), np.uint8), [], [])
    build_set(tmp_path / "corpus/backgrounds", [blank] * 2, None, print)
    assert command(*call)[0] == 0
    assert calls == [((3, number), "signs", ["000000.jpg"]) for number in (0, 1)]
