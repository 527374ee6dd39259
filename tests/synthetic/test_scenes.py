import unicodedata

import cv2
import numpy as np
import pytest
import shapely

from fen_lasnet_d2.formats.reading import read_set
from fen_lasnet_d2.synthetic.fonts import BUILT_IN, system_fonts
from fen_lasnet_d2.synthetic.scenes import KINDS, generate
from fen_lasnet_d2.synthetic.scripts import SCRIPTS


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


def test_several_processes_write_the_scenes_that_one_would(tmp_path, command, monkeypatch):
    options = "--count", 4, "--size", 160, 120
    assert command("synth", "--output", tmp_path / "one", *options)[0] == 0
    monkeypatch.setattr("fen_lasnet_d2.cli.synth._SCENES_WORTH_A_PROCESS", 1)
    assert command("synth", "--output", tmp_path / "two", *options)[0] == 0
    one, two = ({p.name: p.read_bytes() for p in f.iterdir()} for f in tmp_path.iterdir())
    assert len(one) == 8 and one == two


@pytest.mark.parametrize("script", SCRIPTS[1:], ids=lambda script: script.name)
def test_each_script_is_spelt_in_its_own_letters(script):
    names = {"Han": ("CJK",), "Kana": ("HIRAGANA", "KATAKANA")}.get(
        script.name, script.name.upper()
    )
    rng = np.random.default_rng(0)
    letters = script.sample + "".join(script.spell(rng) for _ in range(50))
    assert all(unicodedata.name(letter).startswith(names) for letter in letters)


def test_a_font_is_never_used_for_a_script_that_it_lacks():
    assert [script.name for script in SCRIPTS if BUILT_IN in system_fonts(script)] == ["Latin"]
