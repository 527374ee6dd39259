import json
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import torch
from helpers import ROOT, blank_image, hmean, train_net

from fen_lasnet_d2 import InputError, TextDetector, TextTrainer, get_config
from fen_lasnet_d2.data.catalog import load_records
from fen_lasnet_d2.data.records import regions_of
from fen_lasnet_d2.modeling import FEN
from fen_lasnet_d2.training.checkpoints import TextCheckpointer, set_aside_earlier_run

QUICK = "quick/lasnet.yaml"
SHORT = ["MODEL.DEVICE", "cpu", "DATASETS.TEST", "()", "SOLVER.MAX_ITER", "35"]
AVERAGED = ["SOLVER.AVERAGE_DECAY", "0.95"]


def last_metrics(folder):
    return json.loads((folder / "metrics.json").read_text().splitlines()[-1])


@pytest.fixture(scope="module")
def quick_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("quick")
    run = train_net(QUICK, "OUTPUT_DIR", folder)
    assert run.returncode == 0, run.stderr
    return folder


def test_a_short_training_learns_to_find_words(quick_run):
    assert last_metrics(quick_run)["text/hmean"] > 60


@pytest.fixture(scope="module")
def quick_fen_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("quick-fen")
    run = train_net("quick/fen.yaml", "OUTPUT_DIR", folder)
    assert run.returncode == 0, run.stderr
    return folder


def test_a_short_fen_training_learns_to_find_words(quick_fen_run):
    assert last_metrics(quick_fen_run)["text/hmean"] > 40


def test_two_processes_score_as_one_does(quick_run):
    options = (
        "--eval-only",
        "--resume",
        "--num-gpus",
        2,
        "MODEL.DEVICE",
        "cpu",
        "OUTPUT_DIR",
        quick_run,
    )
    assert train_net(QUICK, *options).returncode == 0
    results = json.loads((quick_run / "evaluation/results.json").read_text())
    assert results["text"]["hmean"] == pytest.approx(last_metrics(quick_run)["text/hmean"], abs=0.5)


@pytest.mark.parametrize("run", ["quick_run", "quick_fen_run"])
def test_an_exported_checkpoint_scores_as_it_did_in_training(request, run, tmp_path, command):
    quick_run = request.getfixturevalue(run)
    assert command("export", quick_run / "model_final.pth", "--output", tmp_path / "model")[0] == 0
    detector, truths, found = TextDetector(tmp_path / "model"), [], []
    for number, record in enumerate(load_records("synthetic_val")):
        truths += [region.polygon + 1000 * number for region in regions_of(record)]
        found += list(detector(record["file_name"]).quads + 1000 * number)
    assert 100 * hmean(truths, found) == pytest.approx(
        last_metrics(quick_run)["text/hmean"], abs=1.5
    )
    assert all(str(ROOT).encode() not in p.read_bytes() for p in (tmp_path / "model").iterdir())


def test_an_export_that_disagrees_with_pytorch_fails(quick_fen_run, tmp_path, command, monkeypatch):
    outputs = FEN.outputs
    monkeypatch.setattr(FEN, "outputs", lambda self, x: outputs(self, x) + int(x.shape[1]))
    status, _, said = command(
        "export", quick_fen_run / "model_final.pth", "--output", tmp_path / "m"
    )
    assert status == 1 and "disagrees with PyTorch" in said and not (tmp_path / "m").exists()


def train(folder, *overrides, resume=False):
    trainer = TextTrainer(get_config(QUICK, [*SHORT, "OUTPUT_DIR", str(folder), *overrides]))
    trainer.resume_or_load(resume)
    trainer.train()


def test_a_killed_run_resumes_to_the_same_weights(tmp_path):
    options = [*SHORT, "SOLVER.CHECKPOINT_PERIOD", "5", *AVERAGED, "OUTPUT_DIR"]
    assert train_net(QUICK, *options, tmp_path / "whole").returncode == 0
    call = [
        sys.executable,
        ROOT / "train_net.py",
        "--config-file",
        QUICK,
        "--resume",
        *options,
        tmp_path,
    ]
    for how, status in ((signal.SIGKILL, -9), (signal.SIGTERM, 143)):
        saved = set(tmp_path.glob("*.pth"))
        job = subprocess.Popen(call, stdout=subprocess.DEVNULL)
        while job.poll() is None and set(tmp_path.glob("*.pth")) == saved:
            time.sleep(0.01)
        time.sleep(0.05)
        job.send_signal(how)
        assert job.wait(60) == status
    train(tmp_path, *AVERAGED, resume=True)
    wanted, got = (
        torch.load(f / "model_final.pth")["model"] for f in (tmp_path / "whole", tmp_path)
    )
    torch.testing.assert_close(got, wanted, atol=0, rtol=0)


def test_a_fresh_start_keeps_the_earlier_run(tmp_path):
    for name in ("model_final.pth", "last_checkpoint", "notes.txt"):
        (tmp_path / name).write_text(name)
    set_aside_earlier_run(get_config(QUICK, ["OUTPUT_DIR", str(tmp_path)]))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["earlier-run-1", "notes.txt"]
    assert (tmp_path / "earlier-run-1/model_final.pth").read_text() == "model_final.pth"


def test_mistakes_stop_the_run_at_its_start(tmp_path):
    with pytest.raises(InputError, match="synthetic_vla"):
        train(tmp_path, "DATASETS.TEST", ["synthetic_vla"])
    with pytest.raises(InputError, match="weights do not fit"):
        train(tmp_path, "MODEL.WEIGHTS", "fen-lasnet://words")
    with pytest.raises(InputError, match="MAX_ITRE"):
        train(tmp_path, "SOLVER.MAX_ITRE", 5)
    blank_image(tmp_path / "set/a.jpg")
    (tmp_path / "set/a.txt").write_text("10,10,90,10,90,40,10,40,###")
    with pytest.raises(InputError, match="every box is don't-care"):
        train(
            tmp_path,
            "DATASETS.SOURCE.PATH",
            str(tmp_path / "set"),
            "DATASETS.TRAIN",
            ["source_all"],
        )
    assert not list(tmp_path.glob("*.pth"))


def test_a_loss_that_is_not_finite_names_the_images(tmp_path):
    with pytest.raises(FloatingPointError, match=r"scene_\d+\.jpg"):
        train(tmp_path, "MODEL.PIXEL_STD", [0.0] * 3)


def test_a_checkpoint_that_lacks_weights_is_refused(tmp_path):
    torch.save({"model": {"weight": torch.zeros(2, 2)}}, tmp_path / "a.pth")
    with pytest.raises(InputError, match="1 are missing, such as bias"):
        TextCheckpointer(torch.nn.Linear(2, 2)).load(str(tmp_path / "a.pth"))


def test_the_papers_schedule():
    cfg = get_config("lasnet/r50_pretrain.yaml")
    optimizer = TextTrainer.build_optimizer(cfg, torch.nn.Linear(2, 2))
    scheduler, rates = TextTrainer.build_lr_scheduler(cfg, optimizer), []
    for scheduler.last_epoch in (0, 9_999, 10_001, 25_000):
        rates.append(scheduler.get_lr()[0])
    np.testing.assert_allclose(rates, 1e-3 * 0.94 ** np.array([0, 0, 1, 2]))


def test_a_run_that_ends_before_its_decay_keeps_its_rate_and_saves(tmp_path):
    train(tmp_path, "SOLVER.MAX_ITER", 4, "SOLVER.DECAY_START", 100)
    assert last_metrics(tmp_path)["lr"] == pytest.approx(0.01)
    assert (tmp_path / "model_final.pth").is_file()
