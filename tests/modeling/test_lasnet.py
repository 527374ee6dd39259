import math

import numpy as np
import pytest
import shapely
import torch
from detectron2.modeling import build_model
from detectron2.utils.events import EventStorage
from hypothesis import given
from hypothesis import strategies as st

from fen_lasnet_d2 import TextMapper, TextTrainer, get_config
from fen_lasnet_d2.data.catalog import load_records
from fen_lasnet_d2.data.ribbons import Ribbons
from fen_lasnet_d2.decoders.lafs import Locations, Merging, merge
from fen_lasnet_d2.geometry.boxes import boxes_to_quads, turn_quarters
from fen_lasnet_d2.geometry.overlap import iou
from fen_lasnet_d2.modeling.lasnet.ceiling import with_true_confidence
from fen_lasnet_d2.modeling.lasnet.coverage import cover
from fen_lasnet_d2.modeling.lasnet.losses import LASNetLoss, confidence_target, merge_softly
from fen_lasnet_d2.modeling.lasnet.targets import Targets, assign
from fen_lasnet_d2.modeling.weights import weights_of
from fen_lasnet_d2.zoo.folder import locate

RANDOM = ["MODEL.BACKBONE.PRETRAINED", "", "MODEL.DEVICE", "cpu", "INPUT.TEXT_CROP.SIZE", 96]


def targets_for(boxes, ignored=None):
    classes = -np.array(ignored or [0] * len(boxes), int)
    text = Ribbons.of_boxes(np.array(boxes, float).reshape(-1, 5), classes)
    return assign(cover([text], (32, 32), 4), 4, 0.25, 0.25)


def points_of(cells):
    return (np.column_stack([cells % 32, cells // 32]) + 0.5) * 4


@given(st.floats(-180, 180), st.floats(12, 100), st.floats(12, 40))
def test_the_core_is_the_shrunk_box_and_each_cell_predicts_the_box(degrees, width, height):
    box = np.array([[63.3, 61.7, width, height, degrees]])
    targets = targets_for(box)
    shrunk = shapely.Polygon(boxes_to_quads(box)[0]).buffer(-0.25 * min(width, height))
    every, core = shapely.points(points_of(np.arange(1024))), np.isin(np.arange(1024), targets.core)
    assert core[shrunk.buffer(-1e-4).contains(every)].all()
    assert not core[shrunk.distance(every) > 1e-4].any()
    decoded = Locations(points_of(targets.cells), None, targets.geometry, None).boxes()
    assert iou(decoded, box.repeat(len(decoded), axis=0)).min() > 0.999


def test_dont_care_is_neither_text_nor_background():
    targets = targets_for([[64, 64, 40, 16, 0]], [True])
    assert (len(targets.core), (targets.background == 0).sum()) == (0, 40)


def losses(maps, boxes, **weights):
    return LASNetLoss(**weights)(maps, Targets(*map(torch.from_numpy, targets_for(boxes))))


@given(st.floats(30, 60), st.sampled_from([-1, 1, 2]))
def test_the_loss_does_not_care_about_the_encoding(degrees, quarters):
    maps = torch.randn(1024, 11, generator=torch.Generator().manual_seed(0))
    box = np.array([[63.3, 61.7, 80, 20, degrees]])
    ours, theirs = (losses(maps, each) for each in (box, turn_quarters(box, np.array([quarters]))))
    torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=1e-4)


def test_the_losses_are_the_papers_formulas():
    box = [[64, 64, 80, 32, 10]]
    targets, maps = targets_for(box), torch.full((1024, 11), -30.0)
    geometry = torch.from_numpy(targets.geometry)
    maps[targets.cells, 0] = 0
    maps[targets.cells, 1:5] = (2 * geometry[:, :4] / 8).log()
    maps[targets.cells, 5] = geometry[:, 4] + 0.2
    found = losses(maps, box)
    assert found["loss_score"] == pytest.approx(1 - 2 * 0.5 / 1.5, abs=0.01)
    assert found["loss_geometry"] == pytest.approx(math.log(4) + 10 * (1 - math.cos(0.2)), abs=0.01)


def test_confidence_is_normalised_within_each_box():
    gaps = torch.tensor([1.0, 2, 3, 10, 30])[:, None].expand(-1, 5)
    wanted = confidence_target(gaps, torch.zeros(5, 5), torch.tensor([0, 0, 0, 1, 1]))
    assert wanted[:, 3].tolist() == [1, 0.5, 0, 1, 0]


@given(st.integers(0, 1000), st.sampled_from([0, 1.0]))
def test_the_merged_box_in_training_is_that_of_soft_lafs(seed, reach):
    rng = np.random.default_rng(seed)
    targets = targets_for([[60, 30, 80, 32, 0], [64, 90, 50, 24, 0]])
    predicted = targets.geometry + rng.uniform(-3, 3, targets.geometry.shape) * [1, 1, 1, 1, 0]
    if reach:  # Training measures reach in true heights, and decoding in predicted ones.
        predicted[:, 2] = targets.geometry[:, [0, 2]].sum(axis=1) - predicted[:, 0]
    confidence = rng.uniform(0.1, 1, predicted.shape)
    locations = Locations(points_of(targets.cells), np.ones(len(predicted)), predicted, confidence)
    soft = merge_softly(
        *map(torch.tensor, (predicted, targets.geometry, confidence, targets.owners)), reach
    )
    np.testing.assert_allclose(
        locations._replace(geometry=soft.numpy()).boxes(),
        merge(locations, targets.owners, Merging(softness=0.04, reach=reach))[targets.owners],
        atol=1e-4,
    )


def test_true_confidence_prefers_the_exact_location():
    geometry = np.array([[10.0, 40, 13, 40, 0], [14, 30, 10, 50, 0], [1, 1, 1, 1, 0]])
    locations = Locations(
        np.array([[50.0, 50], [60, 50], [0, 0]]), np.ones(3), geometry, np.ones((3, 5))
    )
    revised = with_true_confidence(locations, np.array([[50, 50, 80, 20, 0.0]]))
    assert revised.confidence[:, [0, 2]].tolist() == [[1, 0], [0, 1], [0, 0]]


def test_the_head_proposes_for_a_stock_two_stage_model():
    two_stage = [
        *(
            "MODEL.META_ARCHITECTURE",
            "GeneralizedRCNN",
            "MODEL.PROPOSAL_GENERATOR.NAME",
            "LASNetHead",
        ),
        *("MODEL.ROI_HEADS.NAME", "StandardROIHeads", "MODEL.ROI_HEADS.IN_FEATURES", ["p3"]),
        *("MODEL.ROI_HEADS.NUM_CLASSES", 1, "MODEL.ROI_BOX_HEAD.NAME", "FastRCNNConvFCHead"),
        *("MODEL.ROI_BOX_HEAD.NUM_FC", 1, "MODEL.ROI_BOX_HEAD.FC_DIM", 16),
        *("MODEL.LASNET.DECODING.LOCATION_THRESHOLD", 0.12),
    ]
    cfg = get_config("quick/lasnet.yaml", RANDOM + two_stage)
    model = build_model(cfg)
    batch = [TextMapper(cfg)(record | {"seed": 1}) for record in load_records("synthetic_val")[:2]]
    with EventStorage():
        found = model(batch)
    assert {"loss_geometry", "loss_cls"} <= found.keys() and sum(found.values()).isfinite()
    with torch.no_grad():
        assert model.eval()(batch)[0]["instances"].pred_boxes.tensor.shape[1] == 4


def test_two_levels_also_learn_from_a_mapper_that_gives_only_boxes():
    cfg = get_config("recipes/text.yaml", [*RANDOM, "INPUT.TEXT_CROP.SIZE", 256])
    batch = [TextMapper(cfg)(record | {"seed": 1}) for record in load_records("synthetic_val")[:4]]
    model = build_model(cfg)
    plain = model([{key: each[key] for key in ("image", "instances")} for each in batch])
    for name in ("loss_score", "loss_geometry", "loss_size"):
        assert plain[name].item() == pytest.approx(model(batch)[name].item(), rel=0.1)


def test_a_model_grows_from_the_layers_that_fit():
    keys = "MODEL.GROW_FROM", "lines", "MODEL.TEXT_FPN.CHANNELS", [32, 64, 128, 64]
    own = TextTrainer.build_model(get_config("recipes/text.yaml", [*RANDOM, *keys])).state_dict()
    name = "backbone.lateral.0.0.weight"
    assert torch.equal(own[name], weights_of(locate("lines"))[name].float())
    assert len(own["backbone.lateral.3.0.weight"]) == 64


def test_the_recipe_trains_every_map():
    sets = "DATASETS.TRAIN", ("synthetic_val",), "DATASETS.TRAIN_SHARES", ()
    cfg = get_config("recipes/text.yaml", [*RANDOM, *sets, "SOLVER.IMS_PER_BATCH", 3])
    model = TextTrainer.build_model(cfg)
    sum(model(next(iter(TextTrainer.build_train_loader(cfg)))).values()).backward()
    gradient = model.head.predictor.bias.grad
    assert len(gradient) == 28 and gradient.isfinite().all() and gradient.all()
