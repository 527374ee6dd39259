import cv2
import numpy as np
import pytest
import shapely

from fen_lasnet_d2.formats.reading import read_set
from fen_lasnet_d2.synthetic.scenes import KINDS, generate


@pytest.mark.parametrize("kind", KINDS)
def test_a_seed_fixes_the_scene_and_lines_hold_their_words(kind):
    scene = generate(3, kind, (480, 320))
    assert np.array_equal(scene.pixels, generate(3, kind, (480, 320)).pixels)
    assert not np.array_equal(scene.pixels, generate(4, kind, (480, 320)).pixels)
    lines = shapely.union_all([shapely.Polygon(line.polygon) for line in scene.lines]).buffer(0.01)
    words = [shapely.Polygon(word.polygon) for word in scene.words]
    # Along a curve, a line and its words have their corners in different places.
    assert words and all(lines.intersection(word).area > 0.95 * word.area for word in words)


@pytest.mark.parametrize("seed", range(5))
def test_labels_cover_the_ink_and_little_else(seed):
    scene = generate(seed, "plain", (320, 256))
    grey = cv2.cvtColor(scene.pixels, cv2.COLOR_RGB2GRAY)
    edges = np.abs(cv2.Laplacian(grey, cv2.CV_32F)) > 40
    masks = [cv2.fillPoly(0 * grey, [w.polygon.round().astype("i")], 1) > 0 for w in scene.words]
    assert edges[np.any(masks, axis=0)].sum() > 0.99 * edges.sum()
    assert all(edges[mask].mean() > 0.08 for mask in masks)


def test_the_command_writes_a_clean_set_and_keeps_an_earlier_one(tmp_path, command):
    assert command("synth", "--output", tmp_path / "a", "--count", 4, "--size", 320, 240)[0] == 0
    labelled = read_set(tmp_path / "a")
    assert (labelled.format, len(labelled.images), labelled.problems) == ("icdar2015", 4, [])
    assert command("synth", "--output", tmp_path / "a")[0] == 1
    on_photos = "--count", 3, "--kind", "signs", "--backgrounds", tmp_path / "a"
    assert command("synth", "--output", tmp_path / "b", *on_photos)[0] == 0


def test_several_processes_write_the_scenes_that_one_would(tmp_path, command, monkeypatch):
    options = "--count", 4, "--size", 160, 120
    assert command("synth", "--output", tmp_path / "one", *options)[0] == 0
    monkeypatch.setattr("fen_lasnet_d2.cli.synth._SCENES_WORTH_A_PROCESS", 1)
    assert command("synth", "--output", tmp_path / "two", *options)[0] == 0
    one, two = ({p.name: p.read_bytes() for p in f.iterdir()} for f in tmp_path.iterdir())
    assert len(one) == 8 and one == two
