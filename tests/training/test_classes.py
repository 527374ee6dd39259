"""Large words and small ones, as two categories of a COCO set."""

import json

import numpy as np
import pytest
import torch
from helpers import WORDS, write
from PIL import Image

from fen_lasnet_d2 import InputError, TextDetector, TextMapper, TextTrainer, get_config
from fen_lasnet_d2.config.classes import with_classes
from fen_lasnet_d2.data.catalog import load_records
from fen_lasnet_d2.export.folder import export_model

NAMES, SIZES = ["note", "title"], [22, 44]


@pytest.fixture(scope="module")
def labels(tmp_path_factory):
    folder, rng, notes = tmp_path_factory.mktemp("sizes"), np.random.default_rng(0), []
    for number in range(10):
        image = Image.new("RGB", (192, 192), "white")
        for top in (14, 72, 130):
            kind = int(rng.integers(2))
            quad = write(image, rng.choice(WORDS), (rng.integers(8, 30), top), SIZES[kind])
            box = [*quad[0], *(quad[2] - quad[0])]
            notes.append(
                {"id": len(notes), "image_id": number, "category_id": 7 + kind, "bbox": box}
            )
        image.save(folder / f"{number}.png")
    images = [{"id": n, "file_name": f"{n}.png", "width": 192, "height": 192} for n in range(10)]
    categories = [{"id": 7 + n, "name": name} for n, name in enumerate(NAMES)]
    document = {"images": images, "annotations": notes, "categories": categories}
    (folder / "labels.json").write_text(json.dumps(document))
    return folder / "labels.json"


def config(labels, file, *overrides):
    sets = "DATASETS.TRAIN", ("source_train",), "DATASETS.TEST", ("source_all",)
    source = "DATASETS.SOURCE.PATH", str(labels), "DATASETS.TRAIN_SHARES", ()
    return get_config(file, [*sets, *source, "MODEL.DEVICE", "cpu", *overrides])


@pytest.mark.parametrize("file", ["words.yaml", "fen.yaml"])
def test_both_models_learn_classes_and_report_them(labels, tmp_path, file):
    cfg = config(labels, file, "OUTPUT_DIR", str(tmp_path), "TEST.TEXT.LONG_SIDE", 192)
    cfg.INPUT.TEXT_CROP.update(SIZE=128, SCALES=(0.9, 1.1), COLOUR_SHARE=0.0, ANY_TURN_SHARE=0.0)
    cfg.SOLVER.update(MAX_ITER=40, IMS_PER_BATCH=4, WARMUP_ITERS=2, BASE_LR=0.001)
    torch.manual_seed(cfg.SEED)  # As train_net.py does. The classifier starts at random.
    trainer = TextTrainer(cfg)
    trainer.resume_or_load(resume=False)
    trainer.train()
    assert min(trainer.storage.latest()[f"text/hmean-{name}"][0] for name in NAMES) > 75

    export_model(trainer.model, trainer.cfg, tmp_path / "model", [labels.with_name("0.png")])
    image = Image.new("RGB", (192, 192), "white")
    write(image, "Garden", (20, 30), 44)
    write(image, "Market", (20, 110), 22)
    for device in ("cpu", "torch"):
        found = TextDetector(tmp_path / "model", device)(image)
        assert [each["class"] for each in found.to_dict()["detections"]] == ["title", "note"]
        assert found.to_instances().pred_classes.tolist() == [1, 0]


@pytest.mark.parametrize(
    ("classes", "learnt"), [([], NAMES), (["title"], ["title"]), (["*"], ["*"]), (NAMES[::-1],) * 2]
)
def test_the_categories_can_be_chosen_or_made_one(labels, classes, learnt):
    cfg = with_classes(config(labels, "quick/lasnet.yaml", "MODEL.CLASSES", classes))
    assert list(cfg.MODEL.CLASSES) == learnt
    assert (TextTrainer.build_model(cfg).head.classifier is None) == (len(learnt) == 1)
    for record in load_records("source_all"):
        names = [note["category"] if learnt != ["*"] else "*" for note in record["annotations"]]
        got = TextMapper(cfg, crop=None)(record)["instances"].gt_classes.tolist()
        assert got == [learnt.index(name) for name in names if name in learnt]


def test_a_category_that_the_set_lacks_is_refused(labels):
    with pytest.raises(InputError, match=r"no category 'green', only \['note', 'title'\]"):
        TextTrainer(config(labels, "quick/lasnet.yaml", "MODEL.CLASSES", ["green"]))


def test_naming_the_one_class_of_a_plain_set_keeps_its_text():
    cfg = with_classes(get_config("quick/lasnet.yaml", ["MODEL.CLASSES", ["text"]]))
    classes = TextMapper(cfg, crop=None)(load_records("synthetic_val")[0])["instances"].gt_classes
    assert len(classes) and not classes.any()
