import re

import numpy as np
from helpers import ROOT, hmean

from fen_lasnet_d2 import TextDetector
from fen_lasnet_d2.inference.runtime import Network
from fen_lasnet_d2.synthetic.scenes import generate

CODE = re.search(r"```python\n(.*?)```", (ROOT / "docs/deploying.md").read_text(), re.S)[1]


def test_the_manuals_decoder_finds_in_one_file_what_we_find(tmp_path, command, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert command("export", "words", "--output", "words.onnx")[0] == 0
    assert [path.name for path in tmp_path.iterdir()] == ["words.onnx"]
    exec(CODE, names := {})
    ours = TextDetector(precision="float32", long_side=350)
    scenes = [generate(seed, "plain", (350, 260)).pixels for seed in range(6)]
    assert np.mean([hmean(ours(each).quads, names["detect"](each), 0.7) for each in scenes]) > 0.9


def test_a_checkpoint_becomes_one_file_with_its_folders_maps(tmp_path, command):
    folder, pixels = ROOT / "tests/zoo/version_1", generate(0, "plain", (96, 64)).pixels
    assert command("export", folder / "model_final.pth", "--output", tmp_path / "a.onnx")[0] == 0
    maps = (Network(path)(pixels, np.copy) for path in (tmp_path / "a.onnx", folder / "model.onnx"))
    np.testing.assert_allclose(*maps, atol=1e-4)
