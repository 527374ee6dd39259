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
    assert scene.words and all(lines.contains(shapely.Polygon(w.polygon)) for w in scene.words)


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
