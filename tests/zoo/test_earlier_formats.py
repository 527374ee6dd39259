"""Tiny models' folders, checkpoints and results, as earlier releases wrote them.

version_1/ is a LASNet from 0.1.0, and version_2/ a FEN from 0.2.0.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from helpers import hmean

from fen_lasnet_d2 import TextDetector, TextTrainer, get_config

HERE = Path(__file__).parent
SCENE = HERE / "version_1/scene.jpg"


@pytest.fixture(params=["version_1", "version_2"])
def folder(request):
    return HERE / request.param


def quads_then(folder):
    return [each["quad"] for each in json.loads((folder / "found.jsonl").read_text())["detections"]]


def assert_same(found, quads):
    """The order is that of today's release."""
    assert len(found) == len(quads) > 1
    assert np.abs(found.quads[:, None] - quads).max(axis=(2, 3)).min(axis=0).max() < 0.05


@pytest.mark.parametrize("device", ["cpu", "torch"])
def test_the_folder_finds_what_it_found(folder, device):
    assert_same(TextDetector(folder, device, precision="float32")(SCENE), quads_then(folder))
    assert hmean(quads_then(folder), TextDetector(folder, device)(SCENE).quads) > 0.8


def test_the_checkpoint_exports(folder, tmp_path, command):
    assert command("export", folder / "model_final.pth", "--output", tmp_path / "new")[0] == 0
    assert_same(TextDetector(tmp_path / "new")(SCENE), quads_then(folder))


@pytest.mark.parametrize(
    ("name", "steps", "hmean"), [("version_1", 250, 55), ("version_2", 200, 20)]
)
def test_the_checkpoint_resumes(tmp_path, name, steps, hmean):
    shutil.copy(HERE / name / "model_final.pth", tmp_path)
    (tmp_path / "last_checkpoint").write_text("model_final.pth")
    more = ["OUTPUT_DIR", str(tmp_path), "SOLVER.MAX_ITER", steps + 2, "SOLVER.AVERAGE_DECAY", 0.9]
    trainer = TextTrainer(get_config(HERE / name / "config.yaml", more))
    trainer.resume_or_load(resume=True)
    for weight, state in trainer.optimizer.state.items():
        assert all(each.shape == weight.shape for key, each in state.items() if key != "step")
    trainer.train()
    assert trainer.start_iter == steps and trainer.storage.latest()["text/hmean"][0] > hmean
    assert torch.load(tmp_path / "model_final.pth")["iteration"] == steps + 1
