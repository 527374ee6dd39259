"""Detectron2's overrides work on `TextTrainer`, and its keys are honoured or refused by name."""

import os
import signal
import subprocess
import sys

import numpy as np
import pytest
import torch
from detectron2.checkpoint import DetectionCheckpointer
from detectron2.data import build_detection_train_loader
from helpers import ROOT, sign

from fen_lasnet_d2 import InputError, TextEvaluator, TextMapper, TextTrainer, get_config

TINY = ["MODEL.DEVICE", "cpu", "SOLVER.MAX_ITER", 2, "SOLVER.IMS_PER_BATCH", 2]
TINY += ["INPUT.TEXT_CROP.SIZE", 64, "DATASETS.TEST", (), "SOLVER.WARMUP_ITERS", 0]


@pytest.fixture
def config(tmp_path):
    def make(*overrides, file="quick/lasnet.yaml"):
        return get_config(file, [*TINY, "OUTPUT_DIR", str(tmp_path), *overrides])

    return make


def trained(cfg, kind=TextTrainer, resume=False):
    torch.manual_seed(0)
    trainer = kind(cfg)
    trainer.resume_or_load(resume)
    trainer.train()
    return trainer


def test_every_documented_override_is_called(config):
    called = set()

    def noting(name):
        def override(own, *arguments):
            called.add(name)
            return getattr(super(Custom, own), name)(*arguments)

        return override

    class Custom(TextTrainer):
        build_hooks, build_writers = noting("build_hooks"), noting("build_writers")
        run_step = noting("run_step")
        build_model, test = classmethod(noting("build_model")), classmethod(noting("test"))
        build_optimizer = classmethod(noting("build_optimizer"))
        build_lr_scheduler = classmethod(noting("build_lr_scheduler"))
        build_test_loader = classmethod(noting("build_test_loader"))

        @classmethod
        def build_train_loader(cls, cfg):
            called.add("build_train_loader")
            return build_detection_train_loader(cfg, mapper=TextMapper(cfg))

        @classmethod
        def build_evaluator(cls, cfg, dataset_name):
            called.add("build_evaluator")
            return TextEvaluator(dataset_name, "deteval")

    trainer = trained(config("DATASETS.TEST", ("synthetic_val",)), Custom)
    assert called == {name for name in vars(Custom) if not name.startswith("_")}
    assert "text/hmean" in trainer.storage.latest() and trainer.data_loader is not None


@pytest.mark.parametrize("optimizer", ["SGD", "AdamW", "Muon"])
def test_gradients_are_clipped(config, optimizer):
    keys = "SOLVER.CLIP_GRADIENTS.ENABLED", True, "SOLVER.CLIP_GRADIENTS.CLIP_VALUE", 1e-5
    trainer = trained(config("SOLVER.OPTIMIZER", optimizer, *keys))
    assert trainer.model.head.predictor.bias.grad.abs().max() == pytest.approx(1e-5)


def test_a_reference_world_size_rescales_the_schedule(config):
    keys = "SOLVER.REFERENCE_WORLD_SIZE", 2, "SOLVER.DECAY_START", 1
    solver = TextTrainer(config(*keys)).cfg.SOLVER
    assert (solver.IMS_PER_BATCH, solver.MAX_ITER, solver.DECAY_START) == (1, 4, 2)
    assert solver.BASE_LR == 0.005


@pytest.mark.parametrize("file", ["quick/lasnet.yaml", "quick/fen.yaml"])
def test_rates_and_decays_follow_their_keys_and_predictors_never_decay(config, file):
    keys = "SOLVER.MOMENTUM", 0.8, "SOLVER.BIAS_LR_FACTOR", 2.0, "SOLVER.WEIGHT_DECAY_NORM", 0.3
    cfg = config(*keys, "SOLVER.WEIGHT_DECAY_BIAS", 0.2, file=file)
    model = TextTrainer.build_model(cfg)
    groups = TextTrainer.build_optimizer(cfg, model).param_groups
    given = {w: (g["lr"], g["weight_decay"], g["betas"][0]) for g in groups for w in g["params"]}
    conv, norm, _ = model.backbone.get_submodule(
        "trunk.lateral.0" if "fen" in file else "lateral.0"
    )
    last = model.roi_heads.maps[0] if "fen" in file else model.head.predictor
    assert [given[each] for each in (conv.weight, norm.weight, last.weight, last.bias)] == [
        (0.01, 0.05, 0.8),
        (0.01, 0.3, 0.8),
        (0.01, 0.0, 0.8),
        (0.02, 0.2, 0.8),
    ]


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("INPUT.MIN_SIZE_TRAIN", (640,)),
        ("INPUT.CROP.ENABLED", True),
        ("INPUT.RANDOM_FLIP", "horizontal"),
        ("INPUT.MASK_FORMAT", "bitmask"),
        ("DATALOADER.SAMPLER_TRAIN", "RepeatFactorTrainingSampler"),
        ("TEST.AUG.ENABLED", True),
        ("SOLVER.NESTEROV", True),
    ],
)
def test_a_key_that_would_do_nothing_is_refused_by_name(config, key, value):
    with pytest.raises(InputError, match=key):
        TextTrainer(config("SOLVER.OPTIMIZER", "AdamW", key, value))


def test_a_cap_on_detections_keeps_the_best_in_order(config):
    def scores(*keys):
        model = TextTrainer.build_model(cfg := config(*keys, file="words.yaml")).eval()
        DetectionCheckpointer(model).load(cfg.MODEL.WEIGHTS)
        image = torch.tensor(np.asarray(sign()[0])).permute(2, 0, 1)
        return model([{"image": image}])[0]["instances"].scores.tolist()

    assert sorted(scores("TEST.DETECTIONS_PER_IMAGE", 3)) == sorted(scores())[-3:]


def test_changing_the_backbone_names_the_other_keys(config):
    with pytest.raises(InputError, match=r"MODEL\.TIMM\.SKIP, MODEL\.TIMM\.FROZEN"):
        TextTrainer(config("MODEL.TIMM.NAME", "resnet18", file="words.yaml"))


def test_the_rate_is_held_and_a_run_goes_on_from_its_snapshot(config, tmp_path):
    schedule = "SOLVER.MAX_ITER", 6, "SOLVER.DECAY_START", 4, "SOLVER.CHECKPOINT_PERIOD", 4
    first = trained(config(*schedule))
    rates = [rate for rate, _ in first.storage.history("lr").values()]
    assert rates == pytest.approx([0.01] * 5 + [0.005])
    elsewhere = (
        "OUTPUT_DIR",
        str(tmp_path / "b"),
        "MODEL.WEIGHTS",
        str(tmp_path / "snapshot.safetensors"),
    )
    second = TextTrainer(config(*schedule, *elsewhere))
    second.resume_or_load(resume=True)
    saved = torch.load(tmp_path / "model_0000003.pth")["model"]
    torch.testing.assert_close(second.model.state_dict(), saved, atol=1e-3, rtol=1e-3)
    second.train()
    assert second.storage.history("lr").values() == [(0.01, 4), (pytest.approx(0.005), 5)]


@pytest.mark.skipif(sys.platform != "linux", reason="signals a process group")
def test_sigterm_to_the_workers_too_still_saves(tmp_path):
    keys = [*TINY, "OUTPUT_DIR", tmp_path, "SOLVER.MAX_ITER", 10**6, "DATALOADER.NUM_WORKERS", 2]
    call = [sys.executable, ROOT / "train_net.py", "--config-file", "quick/lasnet.yaml", *keys]
    with subprocess.Popen(map(str, call), stdout=subprocess.PIPE, start_new_session=True) as run:
        next(line for line in run.stdout if b"total_loss" in line)
        os.killpg(run.pid, signal.SIGTERM)
        run.communicate(timeout=60)
    assert (
        run.returncode == 143 and (tmp_path / (tmp_path / "last_checkpoint").read_text()).is_file()
    )
