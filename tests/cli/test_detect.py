import os
import signal
import subprocess
import sys
import time
import zipfile
from functools import partial

import pytest
from helpers import exif, hmean, records, sign
from PIL import Image

from fen_lasnet_d2.formats.reading import read_set

DETECT = [sys.executable, "-m", "fen_lasnet_d2", "detect"]


@pytest.fixture
def photos(tmp_path):
    for name in ("a/x.jpg", "b/x.jpg", "b/x.png"):
        (tmp_path / "photos" / name).parent.mkdir(parents=True, exist_ok=True)
        sign()[0].save(tmp_path / "photos" / name)
    return tmp_path / "photos"


@pytest.fixture
def many(tmp_path, photos):
    (tmp_path / "many").mkdir()
    for number in range(120):
        os.link(photos / "a/x.jpg", tmp_path / f"many/{number}.jpg")
    return tmp_path / "many"


def test_bad_files_get_a_line_and_the_rest_are_done(tmp_path, photos, command):
    (tmp_path / "cut.jpg").write_bytes((photos / "a/x.jpg").read_bytes()[:2000])
    (tmp_path / "note\x1b.jpg").write_text("hello")
    (tmp_path / "empty").mkdir()
    names = ["cut.jpg", "photos/b/x.png", "note\x1b.jpg", "gone.jpg", "empty", "photos/a/x.jpg"]
    status, output, messages = command("detect", *(tmp_path / name for name in names))
    lines = records(output)
    assert [line["image"] for line in lines] == [str(tmp_path / name) for name in names]
    assert ["error" in line for line in lines] == [True, False, True, True, True, False]
    assert hmean(sign()[1], [each["quad"] for each in lines[1]["detections"]]) == 1
    assert (status, lines[2]["error"], len(messages.splitlines())) == (1, "not an image", 4)
    assert "\x1b" not in messages


def test_a_phone_photo_is_answered_as_displayed(tmp_path, command):
    image, quads = sign()
    image.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "a.jpg", exif=exif(6))
    (line,) = records(command("detect", tmp_path / "a.jpg")[1])
    assert (line["width"], line["height"]) == image.size
    assert hmean(quads, [each["quad"] for each in line["detections"]]) == 1


def test_like_named_inputs_keep_their_own_pictures_and_a_rerun_is_the_same(photos, command):
    call = "detect", photos, "--draw", photos / "drawn", "--crops", photos / "crops"
    first = command(*call)
    assert first[0] == 0 and command(*call) == first
    drawn = sorted(str(path.relative_to(photos)) for path in photos.glob("drawn/*/*"))
    assert drawn == ["drawn/a/x.jpg", "drawn/b/x.jpg", "drawn/b/x.png"]
    assert len(list(photos.glob("crops/*/*.png"))) == 3 * len(sign()[1])


def test_inputs_and_other_photos_are_never_overwritten(photos, command):
    before = {path: path.read_bytes() for path in photos.rglob("x.*")}
    assert command("detect", photos, "--draw", photos)[0] == 1
    assert command("detect", photos / "a", "--draw", photos / "b")[0] == 1
    assert command("detect", photos, "--output", photos / "a/x.jpg", "--overwrite")[0] == 2
    assert {path: path.read_bytes() for path in photos.rglob("x.*")} == before


@pytest.mark.parametrize(
    ("format", "name"),
    [
        ("coco", "a.json"),
        ("paddle", "Label.txt"),
        ("labelme", ""),
        ("icdar2015", ""),
        ("jsonl", "a.jsonl"),
    ],
)
def test_results_can_be_read_back_as_labels(photos, command, format, name):
    assert command("detect", photos, "--format", format, "--output", photos / name)[0] == 0
    labelled = read_set(photos)
    assert (labelled.format, len(labelled.images), labelled.problems) == (format, 3, [])
    assert all(hmean(sign()[1], [r.polygon for r in i.regions]) == 1 for i in labelled.images)
    assert not list(photos.rglob("*unfinished*"))


@pytest.mark.parametrize(
    "call",
    [
        ["--threshold", "2"],
        ["--long-side", "0"],
        ["--model", "no"],
        ["--resume"],
        ["--format", "coco"],
    ],
)
def test_a_wrong_call_has_status_2(photos, command, call):
    assert command("detect", photos, *call)[:2] == (2, "")


def interrupt(call, journal, how):
    # A shell's background job ignores SIGINT, and its children inherit that.
    heeding = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    job = subprocess.Popen([*DETECT, *call], stderr=subprocess.PIPE, text=True, preexec_fn=heeding)
    while job.poll() is None and not (journal.exists() and journal.stat().st_size):
        time.sleep(0.005)
    job.send_signal(how)
    return job.communicate(timeout=60)[1], job.returncode


def test_a_killed_job_resumes_with_nothing_lost_or_repeated(tmp_path, many, command):
    output = tmp_path / "found.jsonl"
    assert interrupt([many, "--output", output], output, signal.SIGKILL)[1] == -signal.SIGKILL
    with output.open("a") as file:
        file.write('{"image": "cut of')
    assert command("detect", many, "--output", output)[0] == 2
    assert command("detect", many, "--output", output, "--resume")[0] == 0
    names = [line["image"] for line in records(output.read_text())]
    assert names == [str(many / f"{number}.jpg") for number in range(120)]


def test_ctrl_c_ends_cleanly_and_a_zip_resumes(tmp_path, many, command):
    call = [many, "--format", "icdar2015", "--output", tmp_path / "a.zip"]
    assert interrupt(call, tmp_path / "a.zip.unfinished", signal.SIGINT) == ("interrupted\n", 130)
    assert command("detect", *call, "--resume")[0] == 0
    assert zipfile.ZipFile(tmp_path / "a.zip").namelist() == [f"res_{n}.txt" for n in range(120)]


def test_resuming_leaves_a_foreign_file_alone(tmp_path, photos, command):
    (tmp_path / "notes").write_text("mine")
    assert command("detect", photos, "--output", tmp_path / "notes", "--resume")[0] == 2
    assert (tmp_path / "notes").read_text() == "mine"


def test_a_closed_pipe_ends_quietly(many):
    job = subprocess.Popen([*DETECT, many], stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    job.stdout.readline()
    job.stdout.close()
    assert (job.stderr.read(), job.wait(60)) == (b"", 141)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_is_one_line(photos):
    with open("/dev/full", "w") as full:
        job = subprocess.run([*DETECT, photos], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (job.returncode, job.stderr) == (1, "error: No space left on device\n")
