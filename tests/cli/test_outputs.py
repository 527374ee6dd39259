import json
import os
import shutil
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from helpers import records

from fen_lasnet_d2.cli.manifest import Manifest
from fen_lasnet_d2.formats.reading import read_set

RESUME = "--output", "found.jsonl", "--resume"
PRE_LABEL = "in", "--format", "labelme", "--output", "in"
OUTPUTS = {
    "jsonl": "found.jsonl",
    "coco": "found.json",
    "paddle": "Label.txt",
    "labelme": "labels",
    "icdar2015": "results",
    "icdar2013": "results.zip",
}


def done(path="found.jsonl"):
    lines = records(Path(path).read_text())
    return [(line["image"], line.get("page"), "error" not in line) for line in lines]


def snapshot():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def edit(path):
    """One digit, in place, so that nothing but a checksum can tell."""
    path = Path(path)
    path.write_text(path.read_text().replace("2", "3", 1))
    return path.read_text()


def test_pre_labelling_again_labels_only_new_photos(detect, save):
    save("in/a.jpg"), save("in/b.jpg")
    detect(*PRE_LABEL)
    corrected, approved = edit("in/a.json"), Path("in/b.json").read_text()
    save("in/c.jpg"), save("in/a.png")
    status, _, messages = detect(*PRE_LABEL, "--threshold", "1")
    assert status == 0 and "left as they were: 2" in messages and "overwrite" not in messages
    assert (Path("in/a.json").read_text(), Path("in/b.json").read_text()) == (corrected, approved)
    names = sorted(path.name for path in Path("in").glob("*.json"))
    assert names == ["a.json", "a.png.json", "b.json", "c.json"]


def test_overwrite_replaces_only_label_files_that_nobody_edited(detect, save):
    for name in "abcd":
        save(f"in/{name}.jpg")
    Path("in/c.json").write_text(by_hand := json.dumps({"shapes": []}, indent=2))
    detect(*PRE_LABEL)
    corrected = edit("in/a.json")
    assert detect(*PRE_LABEL, "--threshold", "1", "--overwrite")[0] == 0
    assert (Path("in/a.json").read_text(), Path("in/c.json").read_text()) == (corrected, by_hand)
    assert json.loads(Path("in/b.json").read_text())["shapes"] == []


@pytest.mark.parametrize("format", ["jsonl", "coco", "paddle"])
def test_an_edited_file_is_never_replaced(detect, save, format):
    call = save("a.png").name, "--format", format, "--output", OUTPUTS[format]
    assert [detect(*call)[0], detect(*call)[0], detect(*call, "--overwrite")[0]] == [0, 2, 0]
    corrected = edit(OUTPUTS[format])
    for flags in ([], ["--overwrite"]):
        status, _, messages = detect(*call, *flags)
        assert status == 2 and "--overwrite" not in messages.splitlines()[-1]
    assert Path(OUTPUTS[format]).read_text() == corrected


def test_resuming_does_not_make_edits_replaceable(detect, save):
    detect(save("a.png"), *RESUME)
    Path("found.jsonl").write_text(Path("found.jsonl").read_text().replace('"score"', '"checked"'))
    assert detect(save("b.png"), *RESUME)[0] == 0
    assert detect("a.png", "--output", "found.jsonl", "--overwrite")[0] == 2


@pytest.mark.parametrize(
    ("format", "ours", "theirs"),
    [("coco", '"score"', '"mine"'), ("paddle", 'transcription": "', 'transcription": "Market')],
)
def test_without_a_manifest_a_persons_file_is_told_by_its_form(detect, save, format, ours, theirs):
    output = Path(OUTPUTS[format])
    call = save("a.png"), "--format", format, "--output", output, "--overwrite"
    for _ in range(2):
        assert detect(*call)[0] == 0
        Path(f".{output}.fen-lasnet").unlink()
    output.write_text(output.read_text().replace(ours, theirs))
    assert detect(*call)[0] == 2


@pytest.mark.parametrize(
    "other",
    [("--threshold", "0.1"), ("--model", "lines"), ("--long-side", "64"), ("--right-to-left",)],
)
def test_results_of_other_settings_are_not_mixed(detect, save, other):
    save("in/a.png")
    results = "in", "--format", "icdar2015", "--output", "results"
    detect("in", *RESUME), detect(*results)
    save("in/b.png")
    before = snapshot()
    status, _, messages = detect("in", *RESUME, *other)
    assert status == 2 and f"another {other[0]}" in messages
    assert (detect(*results, *other)[0], snapshot()) == (2, before)
    assert (detect("in", *RESUME)[0], detect(*results)[0], len(done())) == (0, 0, 2)


@pytest.mark.parametrize("has_manifest", [True, False])
def test_resuming_from_another_folder_repeats_nothing(detect, save, monkeypatch, has_manifest):
    save("in/a.png")
    detect("in", *RESUME)
    if not has_manifest:
        Path(".found.jsonl.fen-lasnet").unlink()
    save("in/b.png")
    monkeypatch.chdir("in")
    assert detect(".", "--output", "../found.jsonl", "--resume")[0] == 0
    assert done("../found.jsonl") == [("in/a.png", None, True), ("in/b.png", None, True)]


def test_resuming_does_the_pages_that_an_earlier_release_left(detect, save):
    save("a.tif", "one", "two", "three")
    Path("found.jsonl").write_text(
        '{"image": "a.tif", "width": 9, "height": 9, "detections": []}\n'
    )
    for _ in range(2):
        assert detect("a.tif", *RESUME)[0] == 0
        assert [page for _, page, _ in done()] == [None, 2, 3]


@pytest.mark.parametrize("format", OUTPUTS)
def test_resuming_does_a_repaired_image(detect, save, format):
    save("in/a.png").write_text("damaged"), save("in/b.png")
    call = "in", "--format", format, "--output", OUTPUTS[format]
    assert (detect(*call)[0], detect(*call, "--resume")[0]) == (1, 1)
    save("in/a.png")
    assert detect(*call, "--resume")[0] == 0
    images = read_set(Path(OUTPUTS[format]), need_images=False).images
    assert [(len(image.regions), image.error) for image in images] == [(2, "")] * 2
    assert not list(Path().rglob("*unfinished*"))


@pytest.mark.parametrize("format", ["jsonl", "coco", "labelme"])
def test_a_second_run_on_one_output_is_refused(detect, save, format):
    call = save("a.png"), "--format", format, "--output", OUTPUTS[format], "--overwrite"
    with closing(Manifest(Path(OUTPUTS[format]), is_folder=format == "labelme")):
        status, _, messages = detect(*call)
    assert status == 2 and "another run" in messages
    assert detect(*call)[0] == 0


@pytest.mark.parametrize("format", OUTPUTS)
def test_a_mistyped_input_replaces_nothing(detect, save, format):
    call = "--format", format, "--output", OUTPUTS[format], "--overwrite"
    detect(save("a.png"), *call)
    Path("empty").mkdir()
    before = snapshot()
    assert (detect("a.png", "typo", *call)[0], detect("empty", *call)[0]) == (2, 1)
    assert snapshot() == before


def test_no_stale_crops_remain(detect, save):
    detect(save("a.png", "Market street"), "--crops", "crops")
    save("crops/a.png-0007.png")
    detect(save("a.png", "Market"), "--crops", "crops")
    assert sorted(os.listdir("crops")) == ["a.png-0000.png", "a.png-0007.png"]


def test_a_png_named_after_its_neighbour_keeps_its_own_drawing(detect, save):
    save("in/x.tif"), save("in/x.tif.png")
    assert detect("in", "--draw", "drawn")[0] == 0
    assert sorted(os.listdir("drawn")) == ["x.tif.png", "x.tif.png.png"]


@pytest.mark.parametrize("pictures", [(), ("--draw", "drawn", "--crops", "crops")])
@pytest.mark.parametrize("format", OUTPUTS)
def test_an_awkward_name_never_stops_the_rest(detect, save, format, pictures):
    awkward = "a" * 248 + ".bmp", os.fsdecode(b"b\xff.png"), "c\t.png"
    for name in awkward:
        shutil.copy(save("in/z.png"), Path("in", name))
    os.symlink("d.png", "in/d.png")
    status, _, messages = detect("in", "--format", format, "--output", OUTPUTS[format], *pictures)
    output = Path(OUTPUTS[format])
    if format == "jsonl":
        written = sum(is_done for *_, is_done in done())
    elif output.suffix == ".zip":
        written = len(zipfile.ZipFile(output).namelist())
    else:
        written = len(read_set(output, need_images=False).images)
    assert (status, written + messages.count("error: in/")) == (1, 5)
    assert "z.png" not in messages
