import itertools
import json
import re
import shutil
import signal
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import ROOT, blank_image, python, write_lines
from PIL import Image

from fen_lasnet_d2 import get_config
from fen_lasnet_d2.training.trainer import TextTrainer
from fen_lasnet_d2.zoo.folder import locate


@pytest.fixture
def pairs(tmp_path):
    """A new convention to learn: each label spans a short line, not a word."""
    (tmp_path / "set").mkdir()
    for number in range(10):
        image = Image.new("RGB", (320, 320), "white")
        lines = write_lines(image, (20 + 9 * number, 20 + number, 200 + 9 * number, 300), 20, 2)
        image.save(tmp_path / f"set/{number}.png")
        boxes = [
            (line[0][0, 0], min(q[0, 1] for q in line), line[-1][2, 0], max(q[2, 1] for q in line))
            for line in lines
        ]
        (tmp_path / f"set/{number}.txt").write_text("\n".join(",".join(map(str, b)) for b in boxes))
    return tmp_path / "set"


@pytest.fixture
def clock(monkeypatch):
    """Each look at it takes a fifth of a second, so every machine trains for the same steps."""
    steady = SimpleNamespace(monotonic=itertools.count(0, 0.2).__next__)
    for module in ("cli.train", "training.finetuning", "training.timed_run"):
        monkeypatch.setattr(f"fen_lasnet_d2.{module}.time", steady)


def test_fine_tuning_gives_a_better_model_that_every_interface_takes(
    tmp_path, pairs, command, clock
):
    model = shutil.copytree(locate("words"), tmp_path / "my model")
    assert command("train", pairs, "--output", model)[0] == 1
    status, output, messages = command(
        "train", pairs, "--output", model, "--minutes", 0.35, "--overwrite"
    )
    before, after = map(float, re.search(r"([\d.]+) before, ([\d.]+) after", output).groups())
    assert status == 0 and before < 0.5 and after > 0.8 and "loss" in messages
    assert (tmp_path / "my model.earlier-1/CARD.md").is_file()

    assert command("detect", pairs, "--model", model, "--output", tmp_path / "a.jsonl")[0] == 0
    assert json.loads(command("evaluate", pairs, tmp_path / "a.jsonl", "--json")[1])["hmean"] > 0.8
    cfg = get_config(model / "config.yaml")
    assert cfg.TEST.TEXT.THRESHOLD == 0.9 and "gain is likely from +0." in output
    assert cfg.MODEL.WEIGHTS == "fen-lasnet://words" and 5 < cfg.SOLVER.MAX_ITER < 10_000
    python(
        ROOT / "train_net.py", "--config-file", model / "config.yaml", "--eval-only", cwd=tmp_path
    )
    results = json.loads((tmp_path / "output/evaluation/results.json").read_text())
    assert results["text"]["hmean"] > 75


def test_without_a_clear_gain_the_starting_model_is_kept(tmp_path, command, clock):
    (tmp_path / "set").mkdir()
    for number in range(3):
        image = Image.new("RGB", (200, 100), "white")
        quads = np.concatenate(write_lines(image, (10 + number, 10, 190, 90), 24))
        image.save(tmp_path / f"set/{number}.png")
        lines = (",".join(map(str, quad.ravel())) for quad in quads)
        (tmp_path / f"set/{number}.txt").write_text("\n".join(lines))
    _, output, messages = command(
        "train", tmp_path / "set", "--output", tmp_path / "m", "--minutes", 0.1
    )
    assert "no clear gain" in output and not (tmp_path / "m.unfinished").exists(), messages
    for file in locate("words").glob("*.*"):
        assert (tmp_path / "m" / file.name).read_bytes() == file.read_bytes()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_run_writes_its_model_and_the_same_command_goes_on(
    tmp_path, pairs, command, clock, monkeypatch, number
):
    steps, step = [], TextTrainer.run_step

    def stopping(trainer):
        steps.append(trainer.iter)
        if trainer.iter == 2:
            signal.raise_signal(number)
        step(trainer)

    monkeypatch.setattr(TextTrainer, "run_step", stopping)
    tiny = ROOT / "tests/zoo/version_1"
    call = "train", pairs, "--model", tiny, "--output", tmp_path / "m", "--minutes", 0.1
    assert command(*call)[0] == 128 + number and (tmp_path / "m/model.json").is_file()
    assert command(*call)[0] == 0 and not (tmp_path / "m.unfinished").exists()
    assert len(steps) > 5 and steps == list(range(len(steps)))


def test_a_set_of_dont_care_stops_at_once(tmp_path, command):
    for name in "ab":
        blank_image(tmp_path / f"set/{name}.jpg")
        (tmp_path / f"set/{name}.txt").write_text("10,10,90,10,90,40,10,40,###")
    status, _, messages = command("train", tmp_path / "set", "--output", tmp_path / "model")
    assert status == 1 and "every box is don't-care" in messages
    assert not (tmp_path / "model").exists()


def test_a_folder_of_other_files_is_never_replaced(pairs, command):
    assert command("train", pairs, "--output", pairs, "--overwrite")[0] == 1
    assert len(list(pairs.iterdir())) == 20


def test_without_detectron2_it_says_how_to_get_it(tmp_path, pairs):
    script = (
        "import sys, runpy; sys.modules['detectron2'] = None; runpy.run_module('fen_lasnet_d2')"
    )
    run = python("-c", script, "train", pairs, "--output", tmp_path / "model")
    assert run.returncode == 1 and "make env" in run.stderr and "Traceback" not in run.stderr
