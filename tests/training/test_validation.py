import json

import pytest
import torch
from detectron2.engine import hooks
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from fen_lasnet_d2 import TextTrainer, get_config
from fen_lasnet_d2.training.checkpoints import TextCheckpointer

OPTIONS = ["MODEL.DEVICE", "cpu", "SOLVER.AVERAGE_DECAY", 0.3, "TEST.EVAL_PERIOD", 2]
NAME = "head.predictor.bias"


def run(folder, steps, scores):
    """Returns the bias after each step, and at each evaluation."""
    raw, evaluated, scores = [], [], iter(scores)

    class Scripted(TextTrainer):
        @classmethod
        def test(cls, cfg, model):
            evaluated.append(model.state_dict()[NAME].clone())
            return {"text": {"hmean": next(scores)}}

    own = ["OUTPUT_DIR", str(folder), "SOLVER.MAX_ITER", steps]
    trainer = Scripted(get_config("quick/lasnet.yaml", OPTIONS + own))
    trainer.resume_or_load(resume=True)
    raw.append(trainer.model.state_dict()[NAME].clone())
    note = hooks.CallbackHook(after_step=lambda t: raw.append(t.model.state_dict()[NAME].clone()))
    note.trainer = trainer
    trainer._hooks.insert(0, note)
    trainer.train()
    return raw, evaluated


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    return folder, *run(folder, 6, [10.0, 30.0, 20.0])


def test_evaluation_and_the_final_model_use_the_average(first_run):
    folder, raw, evaluated = first_run
    averages = [raw[0]]
    for step, weights in enumerate(raw[1:], 1):
        decay = min(0.3, step / (step + 9))
        averages.append(decay * averages[-1] + (1 - decay) * weights)
    torch.testing.assert_close(evaluated, averages[2::2])
    torch.testing.assert_close(torch.load(folder / "model_final.pth")["model"][NAME], averages[-1])
    assert not torch.allclose(raw[-1], averages[-1])


def test_tensorboard_gets_losses_scores_and_pictures(first_run):
    tags = EventAccumulator(str(first_run[0])).Reload().Tags()
    assert {"total_loss", "loss_geometry", "text/hmean"} <= set(tags["scalars"])
    assert "predictions/3" in tags["images"]


def test_the_best_weights_outlast_a_resumed_run_that_does_worse(first_run):
    folder, _, evaluated = first_run
    run(folder, 8, [25.0])
    assert json.loads((folder / "metrics.json").read_text().splitlines()[-1])["text/hmean"] == 25
    assert (folder / "last_checkpoint").read_text() == "model_final.pth"
    state = torch.load(folder / "model_final.pth")["trainer"]["hooks"]
    assert state["Validation"]["best_hmean"] == 30
    model = TextTrainer.build_model(get_config("quick/lasnet.yaml", OPTIONS))
    TextCheckpointer(model).load(str(folder / "model_best.pth"))
    torch.testing.assert_close(model.state_dict()[NAME], evaluated[1])
