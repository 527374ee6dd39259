import itertools

import torch
from detectron2.modeling import build_model
from detectron2.structures import Boxes, Instances

from fen_lasnet_d2 import get_config
from fen_lasnet_d2.data.batches import Batch
from fen_lasnet_d2.data.loader import build_text_train_loader

CPU = ["MODEL.DEVICE", "cpu"]


def test_a_batch_reads_as_the_dicts_that_it_was_made_of():
    samples = [
        {
            "file_name": name,
            "image": torch.randint(0, 255, (3, *size), dtype=torch.uint8),
            "instances": Instances(
                size, gt_boxes=Boxes(torch.rand(n, 4)), gt_classes=torch.arange(n)
            ),
        }
        for name, size, n in (("a", (40, 70), 2), ("b", (64, 20), 0), ("c", (5, 5), 1))
    ]
    batch = Batch(samples)
    assert batch.pixels.shape == (3, 64, 96, 3) and batch[-1]["file_name"] == "c"
    for got, wanted in zip(batch, samples, strict=True):
        assert torch.equal(got["image"], wanted["image"])
        assert str(got["instances"]) == str(wanted["instances"])


def test_workers_give_the_same_batches_and_targets():
    model = build_model(get_config("quick/lasnet.yaml", CPU))
    losses = []
    for workers in (0, 2):
        loader = build_text_train_loader(
            get_config("quick/lasnet.yaml", [*CPU, "DATALOADER.NUM_WORKERS", workers])
        )
        if workers:
            loader.collate_fn = lambda samples: Batch(samples, model.target_maker())
        losses.append([model(batch) for batch in itertools.islice(loader, 3)])
    torch.testing.assert_close(*losses, atol=0, rtol=0)
