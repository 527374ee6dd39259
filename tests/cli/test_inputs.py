import io
import ntpath
import os
from pathlib import Path
from types import SimpleNamespace

import pytest
from helpers import records

from fen_lasnet_d2.cli import inputs
from fen_lasnet_d2.formats.reading import read_set

PAGES = "", "Market street", "OPEN"


def summary(text):
    return [
        (line["image"], line.get("page"), line.get("error") or len(line["detections"]))
        for line in records(text)
    ]


@pytest.mark.parametrize("name", ["a.pdf", "a.tif", "a.gif"])
def test_each_page_has_its_record_and_pictures(detect, save, name):
    save(f"in/{name}", *PAGES)
    status, output, _ = detect("in", "--draw", "drawn", "--crops", "crops")
    assert summary(output) == [(f"in/{name}", 1, 0), (f"in/{name}", 2, 2), (f"in/{name}", 3, 1)]
    assert sorted(os.listdir("drawn")) == [f"{name}-page000{page}.png" for page in (1, 2, 3)]
    crops = [f"{name}-page000{end}.png" for end in ("2-0000", "2-0001", "3-0000")]
    assert (status, sorted(os.listdir("crops"))) == (0, crops)


def test_pages_are_pre_labelled_as_pictures_once(detect, save):
    save("in/a.pdf", *PAGES)
    for _ in range(2):
        assert detect("in", "--format", "labelme", "--output", "in")[0] == 0
        labelled = read_set(Path("in"))
        assert ([len(each.regions) for each in labelled.images], labelled.problems) == (
            [0, 2, 1],
            [],
        )


def test_an_encrypted_or_damaged_pdf_gets_its_error_line(detect, save):
    data = save("good.pdf").read_bytes()
    Path("cut.pdf").write_bytes(data[:200])
    lock = b"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O(%s)/U(%s)>>/Root" % (b"o" * 32, b"u" * 32)
    Path("locked.pdf").write_bytes(data.replace(b"/Root", lock))
    status, output, _ = detect("cut.pdf", "locked.pdf", "good.pdf")
    cut, locked, good = summary(output)
    assert (status, good) == (1, ("good.pdf", 1, 2))
    assert "damaged" in cut[2] and "encrypted" in locked[2]


def test_standard_input_is_read_but_not_resumed(detect, save, monkeypatch):
    data = save("a.tif", *PAGES).read_bytes()
    monkeypatch.setattr("sys.stdin", SimpleNamespace(buffer=io.BytesIO(data)))
    assert summary(detect("-", "--draw", "drawn")[1]) == [("-", 1, 0), ("-", 2, 2), ("-", 3, 1)]
    assert Path("drawn/stdin-page0002.png").exists()
    assert detect("-", "--output", "a.jsonl", "--resume")[0] == 2


def test_other_files_and_pipes_in_a_folder_are_counted(detect, save):
    save("in/b.png")
    os.mkfifo("in/a.jpg")
    Path("in/c.docx").write_text("hello")
    status, output, messages = detect("in")
    assert (status, summary(output)) == (0, [("in/b.png", None, 2)])
    assert messages.endswith(": 2, such as in/a.jpg\n")


def test_our_pictures_are_inputs_only_when_asked_for(detect, save):
    save("in/a.png")
    detect("in", "--draw", "in/drawn", "--crops", "in/crops")
    _, output, messages = detect("in")
    assert summary(output) == [("in/a.png", None, 2)] and ": 3, such as" in messages
    assert [line["image"] for line in records(detect("in/drawn")[1])] == ["in/drawn/a.png"]


def test_wildcards_are_expanded_on_windows_alone(detect, save, monkeypatch):
    save("[in]/10.png"), save("[in]/2.png")
    assert inputs.Inputs(["[in]/*.png"]).arguments == ["[in]/*.png"]
    monkeypatch.setattr(inputs, "sys", SimpleNamespace(platform="win32"))
    wanted = ["[in]/2.png", "[in]/10.png", "*.gif"]
    assert inputs.Inputs(["[in]/*.png", "*.gif"]).arguments == wanted


def test_inputs_on_different_drives_keep_their_own_names(monkeypatch):
    monkeypatch.setattr(inputs, "os", SimpleNamespace(path=ntpath))
    paths = [r"C:\in\a.jpg", r"D:\in\a.jpg", r"\\server\share\a.jpg"]
    names = list(map(inputs.Inputs(paths).short_name, paths))
    assert names == ["C/in/a.jpg", "D/in/a.jpg", "server/share/a.jpg"]
