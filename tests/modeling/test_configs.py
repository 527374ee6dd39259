import pytest
import torch
from detectron2.modeling import build_model
from detectron2.structures import Boxes, Instances
from detectron2.utils.events import EventStorage
from helpers import ROOT

from fen_lasnet_d2 import TextMapper, TextTrainer, get_config
from fen_lasnet_d2.data.catalog import load_records

CONFIGS = sorted(
    str(path.relative_to(ROOT / "configs"))
    for path in (ROOT / "configs").rglob("*.yaml")
    if path.stem != "base"
)
RANDOM = ["MODEL.BACKBONE.PRETRAINED", "", "MODEL.DEVICE", "cpu", "INPUT.TEXT_CROP.SIZE", 96]


@pytest.mark.parametrize("classes", [[], [-1]])
@pytest.mark.parametrize("name", ["quick/lasnet.yaml", "quick/fen.yaml"])
def test_a_batch_without_text_has_finite_loss_and_gradients(name, classes):
    model = build_model(get_config(name, RANDOM))
    boxes = Boxes(torch.tensor([[-99.0, -99, 500, 500]])[: len(classes)])
    truth = Instances((64, 64), gt_boxes=boxes, gt_classes=torch.tensor(classes))
    images = torch.randint(0, 255, (3, 64, 64)), torch.randint(0, 255, (3, 50, 70))
    with EventStorage():
        total = sum(model([{"image": image, "instances": truth} for image in images]).values())
    total.backward()
    assert total.isfinite() and all(weight.grad.isfinite().all() for weight in model.parameters())


@pytest.mark.parametrize("name", CONFIGS)
def test_every_config_takes_a_training_step(name):
    cfg = get_config(name, RANDOM)
    model, mapper = build_model(cfg), TextMapper(cfg)
    optimizer = TextTrainer.build_optimizer(cfg, model)
    TextTrainer.build_lr_scheduler(cfg, optimizer)
    trained = [weight for weight in model.parameters() if weight.requires_grad]
    before = trained[0].clone()
    batch = [mapper(record | {"seed": 1}) for record in load_records("synthetic_val")[:2]]
    with EventStorage():
        sum(model(batch).values()).backward()
    assert all(weight.grad is not None and weight.grad.isfinite().all() for weight in trained)
    optimizer.step()
    assert not torch.equal(before, trained[0])
