"""What holds across the commands: the same boxes, fit for the server, and text that stays text."""

import json
import zipfile

import numpy as np
import pytest
import shapely
from helpers import exif, sign, train_net
from PIL import Image

from fen_lasnet_d2 import TextDetector
from fen_lasnet_d2.formats.reading import read_set
from fen_lasnet_d2.synthetic.scenes import generate


def test_eval_only_detect_and_text_detector_give_the_same_boxes(tmp_path, command):
    photos = tmp_path / "photos"
    photos.mkdir()
    Image.fromarray(generate(1, "signs").pixels).save(photos / "scene.jpg")
    sign()[0].transpose(Image.Transpose.ROTATE_90).save(photos / "phone.jpg", exif=exif(6))
    found = photos / "found.jsonl"
    assert command("detect", photos, "--precision", "float32", "--output", found)[0] == 0
    detector = TextDetector(precision="float32")
    for line in map(json.loads, found.read_text().splitlines()):
        quads = [each["quad"] for each in line["detections"]]
        assert quads
        np.testing.assert_allclose(quads, detector(line["image"]).quads, atol=0.06)

    # With those boxes as the labels, only the same boxes score in full at the strictest overlap.
    labels = "DATASETS.SOURCE.PATH", photos, "DATASETS.TEST", "('source_all',)"
    run = train_net("words.yaml", "--eval-only", *labels, "OUTPUT_DIR", tmp_path)
    assert run.returncode == 0, run.stderr
    scores = json.loads((tmp_path / "evaluation/results.json").read_text())
    assert scores["text"]["hmean@0.8"] == 100


def test_a_submission_holds_clockwise_integer_quads(tmp_path, command):
    (tmp_path / "photos").mkdir()
    for degrees in (0, 45, 90):
        image = sign()[0].rotate(degrees, Image.Resampling.BICUBIC, True, fillcolor="white")
        image.save(tmp_path / f"photos/img_{degrees}.jpg")
    call = "--format", "icdar2015", "--output", tmp_path / "submit.zip"
    assert command("detect", tmp_path / "photos", *call)[0] == 0
    with zipfile.ZipFile(tmp_path / "submit.zip") as archive:
        files = [archive.read(name).decode().splitlines() for name in archive.namelist()]
    assert len(files) == 3 and all(files)
    for line in (line for lines in files for line in lines):
        ring = shapely.LinearRing(np.reshape([int(value) for value in line.split(",")], (4, 2)))
        assert ring.is_simple and ring.is_ccw  # With y downward, that is clockwise.


@pytest.mark.parametrize("text", ["<b>", "$x_$", "=1+1"])
def test_markup_in_names_and_labels_stays_text(tmp_path, command, text):
    photos, name = tmp_path / "photos", f"{text}.png"
    photos.mkdir()
    sign()[0].save(photos / name)
    (photos / f"{text}.txt").write_text(f"5,5,45,5,45,25,5,25,{text}")
    found, report, coco = (tmp_path / each for each in ("found.jsonl", "report.html", "coco.json"))
    for call in (
        ("detect", photos, "--output", found, "--draw", tmp_path / "found"),
        ("check", photos, "--draw", tmp_path / "labels"),
        ("evaluate", photos, found, "--report", report),
        ("convert", photos, "--to", "coco", "--output", coco),
    ):
        assert command(*call)[0] == 0
    assert json.loads(found.read_text())["image"] == str(photos / name)
    assert all(
        Image.open(tmp_path / each / name).size == (640, 400) for each in ("found", "labels")
    )
    (image,) = read_set(coco).images
    assert (image.name, image.regions[0].text) == (name, text)
    escaped = text.replace("<", "&lt;").replace(">", "&gt;")
    assert f"{escaped}.png" in report.read_text() and f"Missed: {escaped}" in report.read_text()
