"""As another project uses us, with Detectron2's own classes."""

import textwrap

import numpy as np
import pytest
import torch
from detectron2.engine import DefaultPredictor
from detectron2.structures import Boxes, Instances, RotatedBoxes
from helpers import blank_image, python, sign

from fen_lasnet_d2 import TextDetector, TextEvaluator, get_config, register_text_dataset


def test_default_predictor_gives_what_text_detector_gives():
    pixels = np.asarray(sign(fill="red")[0])
    found = DefaultPredictor(get_config("words.yaml"))(pixels[..., ::-1])["instances"].to("cpu")
    wanted = TextDetector(precision="float32")(pixels)
    assert isinstance(found.pred_boxes, RotatedBoxes) and len(found) == len(sign()[1])
    np.testing.assert_allclose(found.pred_boxes.tensor, wanted.rotated_boxes, atol=0.5)
    np.testing.assert_allclose(found.scores, wanted.scores, atol=0.01)


def test_detectron2s_own_test_size_is_followed():
    sizes = "INPUT.MIN_SIZE_TEST", 20, "INPUT.MAX_SIZE_TEST", 999
    assert (
        len(DefaultPredictor(get_config("words.yaml", sizes))(np.asarray(sign()[0]))["instances"])
        == 0
    )


@pytest.mark.parametrize("kind", ["upright", "rotated", "masks"])
def test_the_evaluator_scores_any_models_output(tmp_path, kind):
    blank_image(tmp_path / "a.jpg")
    (tmp_path / "a.txt").write_text("10,10,90,10,90,30,10,30,a\n10,40,90,40,90,50,10,50,b")
    register_text_dataset(f"plugin_{kind}", tmp_path)
    found = Instances((60, 100), scores=torch.tensor([0.9, 0.1]))
    found.pred_boxes = Boxes(torch.tensor([[30, 10, 90, 30]] * 2))
    if kind == "rotated":
        found.pred_boxes = RotatedBoxes(torch.tensor([[60, 20, 20, 60, 90]] * 2))
    if kind == "masks":
        found.pred_boxes, found.pred_masks = (
            Boxes(torch.zeros(2, 4)),
            torch.zeros(2, 60, 100).bool(),
        )
        found.pred_masks[:, 10:30, 30:90] = True
    evaluator = TextEvaluator(f"plugin_{kind}", protocol="iou", threshold=0.5)
    evaluator.process([{"file_name": str(tmp_path / "a.jpg")}], [{"instances": found}])
    figures = evaluator.evaluate()["text"]
    assert [figures[key] for key in ("precision", "recall", "recall@0.7", "recall@0.8")] == [
        100,
        50,
        50,
        0,
    ]


def test_importing_changes_no_default_and_reads_no_dataset(tmp_path):
    script = """
        import os
        os.environ["XDG_CACHE_HOME"] = os.environ["DETECTRON2_DATASETS"] = os.getcwd()
        from detectron2.config import get_cfg
        from detectron2.modeling import META_ARCH_REGISTRY
        before = get_cfg().dump()
        from fen_lasnet_d2 import add_fen_lasnet_config
        cfg = get_cfg()
        add_fen_lasnet_config(cfg)
        assert get_cfg().dump() == before and "LASNet" in META_ARCH_REGISTRY and not os.listdir()
        assert set(before.splitlines()) <= set(cfg.dump().splitlines())
    """
    run = python("-c", textwrap.dedent(script), cwd=tmp_path)
    assert run.returncode == 0, run.stderr
