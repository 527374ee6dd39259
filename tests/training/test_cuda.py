import numpy as np
import pytest
import torch
from detectron2.modeling import build_model
from detectron2.utils.events import EventStorage
from helpers import hmean, sign

from fen_lasnet_d2 import TextDetector, TextTrainer, get_config
from fen_lasnet_d2.data.loader import build_text_train_loader
from fen_lasnet_d2.modeling.fen.slots import BoxSlots
from fen_lasnet_d2.zoo.folder import shipped_models

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


def trainer_for(name, folder, *overrides):
    trainer = TextTrainer(get_config(name, ["OUTPUT_DIR", str(folder), *overrides]))
    trainer.resume_or_load(resume=True)
    return trainer


@pytest.mark.parametrize(("name", "least"), [("quick/lasnet.yaml", 60), ("quick/fen.yaml", 40)])
def test_a_short_training_learns_and_resumes(tmp_path, name, least):
    averaged = "SOLVER.AVERAGE_DECAY", 0.9
    trainer_for(name, tmp_path, *averaged, "SOLVER.MAX_ITER", 10).train()
    trainer = trainer_for(name, tmp_path, *averaged)
    assert trainer.start_iter == 10
    trainer.train()
    assert trainer.storage.latest()["text/hmean"][0] > least


def test_a_lasnet_step_never_waits_for_the_gpu(tmp_path):
    trainer = trainer_for("quick/lasnet.yaml", tmp_path, "DATALOADER.NUM_WORKERS", 1)
    with EventStorage() as trainer.storage:
        trainer.run_step()
        before = [weight.clone() for weight in trainer.model.parameters()]
        torch.cuda.set_sync_debug_mode("error")
        try:
            trainer.run_step()
        finally:
            torch.cuda.set_sync_debug_mode("default")
    assert not any(map(torch.equal, before, trainer.model.parameters()))


def test_a_loss_that_is_not_finite_is_never_saved(tmp_path):
    options = "SOLVER.CHECKPOINT_PERIOD", 4, "SOLVER.BASE_LR", 1e30
    with pytest.raises(FloatingPointError, match=r"scene_\d+\.jpg"):
        trainer_for("quick/lasnet.yaml", tmp_path, *options).train()
    assert not list(tmp_path.glob("*.pth"))


def test_lasnets_losses_equal_the_cpus():
    cfg = get_config("quick/lasnet.yaml")
    model, batch = build_model(cfg), next(iter(build_text_train_loader(cfg)))
    on_gpu = model(batch)
    torch.testing.assert_close(on_gpu, model.cpu()(batch), rtol=0.01, atol=0, check_device=False)


def test_a_batchs_nms_equals_the_cpus():
    corners = 200 * torch.rand(4, 300, 2, generator=torch.manual_seed(0))
    scored = BoxSlots(torch.cat([corners, corners + 60], dim=2), torch.rand(4, 300))
    on_gpu = BoxSlots(*(part.cuda() for part in scored)).suppressed(0.5)
    assert torch.equal(on_gpu.present.cpu(), scored.suppressed(0.5).present)


@pytest.mark.parametrize("model", shipped_models())
def test_the_detector_finds_on_the_gpu_what_it_finds_on_the_cpu(model):
    pixels = np.asarray(sign()[0])
    wanted = TextDetector(model, "torch")(pixels)
    found = TextDetector(model, "cuda")([pixels] * 5)
    assert len(wanted) and all(hmean(wanted.quads, each.quads, 0.8) > 0.95 for each in found)
