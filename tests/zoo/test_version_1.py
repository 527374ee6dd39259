"""version_1/ is a tiny model's folder, checkpoint and results, as release 0.1.0 wrote them."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from helpers import hmean

from fen_lasnet_d2 import TextDetector, TextTrainer, get_config

FOLDER = Path(__file__).parent / "version_1"
QUADS = [each["quad"] for each in json.loads((FOLDER / "found.jsonl").read_text())["detections"]]


@pytest.mark.parametrize("device", ["cpu", "torch"])
def test_the_folder_finds_what_it_found(device):
    found = TextDetector(FOLDER, device, precision="float32")(FOLDER / "scene.jpg")
    np.testing.assert_allclose(found.quads, QUADS, atol=0.05)
    assert hmean(QUADS, TextDetector(FOLDER, device)(FOLDER / "scene.jpg").quads) > 0.8


def test_the_checkpoint_exports(tmp_path, command):
    assert command("export", FOLDER / "model_final.pth", "--output", tmp_path / "new")[0] == 0
    found = TextDetector(tmp_path / "new")(FOLDER / "scene.jpg")
    np.testing.assert_allclose(found.quads, QUADS, atol=0.05)


def test_the_checkpoint_resumes(tmp_path):
    shutil.copy(FOLDER / "model_final.pth", tmp_path)
    (tmp_path / "last_checkpoint").write_text("model_final.pth")
    more = ["OUTPUT_DIR", str(tmp_path), "SOLVER.MAX_ITER", 252, "SOLVER.AVERAGE_DECAY", 0.9]
    trainer = TextTrainer(get_config(FOLDER / "config.yaml", more))
    trainer.resume_or_load(resume=True)
    trainer.train()
    assert trainer.start_iter == 250 and trainer.storage.latest()["text/hmean"][0] > 55
    assert torch.load(tmp_path / "model_final.pth")["iteration"] == 251
