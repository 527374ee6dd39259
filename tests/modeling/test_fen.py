import pytest
import torch
from detectron2.modeling import build_backbone, build_model
from detectron2.modeling.matcher import Matcher
from detectron2.modeling.proposal_generator import RPN
from detectron2.structures import Boxes, ImageList, Instances, pairwise_ioa, pairwise_iou
from detectron2.utils.events import EventStorage
from torchvision.ops import ps_roi_align

from fen_lasnet_d2 import TextMapper, TextTrainer, get_config
from fen_lasnet_d2.data.catalog import load_records
from fen_lasnet_d2.modeling import AdaptivePSROIPooler, FERPNHead, TextAnchorGenerator
from fen_lasnet_d2.modeling.fen.matching import match, sample
from fen_lasnet_d2.modeling.fen.pooler import Pooled
from fen_lasnet_d2.modeling.fen.slots import BoxSlots
from fen_lasnet_d2.synthetic.scenes import generate
from fen_lasnet_d2.training.torch_backend import load_model
from fen_lasnet_d2.zoo.folder import locate

GRIDS = [(3, 3), (7, 7), (3, 8), (3, 11)]
CPU = ["MODEL.DEVICE", "cpu", "MODEL.BACKBONE.PRETRAINED", ""]


def test_the_24_anchors():
    generator = TextAnchorGenerator(strides=[16])
    (anchors,) = generator([torch.zeros(1, 1, 1, 1)])
    sizes = (anchors.tensor[:, 2:] - anchors.tensor[:, :2]).tolist()
    kept = {(round((w * h) ** 0.5), round(w / h)) for w, h in sizes}
    every = {(scale, ratio) for scale in (32, 64, 112, 192, 304, 416) for ratio in (1, 2, 3, 4, 6)}
    assert len(sizes) == 24
    assert every - kept == {(416, 2), (416, 3), (416, 4), (416, 6), (304, 4), (304, 6)}


def bilinear(maps, y, x):
    height, width = maps.shape[1:]
    y, x = min(max(y, 0), height - 1), min(max(x, 0), width - 1)
    rows, columns = (
        (1 - (torch.arange(n).double() - at).abs()).clamp(min=0)
        for n, at in ((height, y), (width, x))
    )
    return rows @ maps @ columns


def plain_pooling(maps, box):
    left, top, right, bottom = (side / 16 - 0.5 for side in box)
    votes = []
    for own, (rows, columns) in zip(maps, GRIDS, strict=True):
        own, samples = own.view(5, rows, columns, *own.shape[1:]), []
        for i in range(2 * rows):
            for j in range(2 * columns):
                y = top + (bottom - top) * (i + 0.5) / (2 * rows)
                x = left + (right - left) * (j + 0.5) / (2 * columns)
                samples.append(bilinear(own[:, i // 2, j // 2], y, x))
        votes.append(torch.stack(samples).mean(dim=0))
    scores = [vote[0].sigmoid() for vote in votes]
    fused = [
        s / sum(scores) * torch.cat([s[None], v[1:]]) for s, v in zip(scores, votes, strict=True)
    ]
    return sum(fused)


@pytest.mark.parametrize(
    "box",
    [(9, 7, 70, 41), (0, 0, 96, 64), (60, 40, 140, 100), (30, 20, 30, 20)],
    ids=["inside", "whole", "past the border", "empty"],
)
def test_the_pooler_equals_a_plain_loop_forward_and_backward(box):
    torch.manual_seed(0)
    maps = [
        torch.randn(2, 5 * r * c, 4, 6, dtype=torch.float64, requires_grad=True) for r, c in GRIDS
    ]
    pooled = AdaptivePSROIPooler(GRIDS, 16)(maps, torch.tensor([[(0, 0, 9, 9)], [box]]).double())
    ours, plain = (
        torch.cat([pooled.scores[1], pooled.deltas[1, 0]]),
        plain_pooling([m[1] for m in maps], box),
    )
    torch.testing.assert_close(ours, plain, atol=1e-6, rtol=0)
    torch.testing.assert_close(
        *(torch.autograd.grad(each.sin().sum(), maps) for each in (ours, plain)), atol=1e-6, rtol=0
    )


def test_one_grid_pools_as_torchvision_does():
    maps, boxes = torch.randn(1, 5 * 3 * 8, 6, 9), torch.tensor([[3.0, 5, 90, 40], [0, 0, 144, 96]])
    wanted = ps_roi_align(maps, [boxes], (3, 8), 1 / 16, 2).mean(dim=(2, 3))
    pooled = AdaptivePSROIPooler([(3, 8)], 16)([maps], boxes[None])
    torch.testing.assert_close(pooled.grids[0, :, 0], wanted)


def random_boxes(*shape):
    corners = 100 * torch.rand(*shape, 2)
    return torch.cat([corners, corners + 20 + 40 * torch.rand(*shape, 2)], dim=-1)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("shared", [True, False])
def test_a_batch_is_matched_as_detectron2_matches_each_image(seed, shared):
    torch.manual_seed(seed)
    matcher = Matcher([0.3, 0.6], [0, -1, 1], allow_low_quality_matches=shared)
    boxes = random_boxes(300) if shared else random_boxes(3, 300)
    truths = [
        Instances(
            (1, 1), gt_boxes=Boxes(random_boxes(n)), gt_classes=-(torch.arange(n) == 2).long()
        )
        for n in (5, 0, 2)
    ]
    for own, truth, labels, paired, classes in zip(
        boxes.expand(3, -1, -1), truths, *match(boxes, truths, matcher), strict=True
    ):
        cared, ignored = (truth.gt_boxes[truth.gt_classes == kind] for kind in (0, -1))
        indices, wanted = matcher(pairwise_iou(cared, Boxes(own)))
        wanted[(wanted == 0) & (pairwise_ioa(ignored, Boxes(own)) > 0.5).any(dim=0)] = -1
        assert labels.tolist() == wanted.tolist()
        assert torch.equal(paired[labels == 1], cared.tensor[indices[labels == 1]])
        assert not classes[labels == 1].any()


def test_sampling_caps_the_text_and_fills_up_with_background():
    labels = torch.tensor([[1] * 10 + [0] * 10, [1] + [0] * 19, [1] * 10 + [0] + [-1] * 9])
    chosen, drawn = sample(labels, 8, 0.25)
    assert [[row.count(kind) for kind in (1, 0)] for row in drawn.tolist()] == [
        [2, 6],
        [1, 7],
        [2, 1],
    ]
    assert torch.equal(labels.gather(1, chosen)[drawn >= 0], drawn[drawn >= 0])


def test_proposals_equal_those_of_detectron2s_rpn():
    torch.manual_seed(0)
    rpn = build_model(get_config("quick/fen.yaml", CPU)).proposal_generator.eval()
    torch.nn.init.normal_(rpn.rpn_head.objectness_logits.weight)
    images = ImageList(torch.zeros(2, 3, 96, 160), [(96, 160), (70, 100)])
    features = {"p4": torch.randn(2, 64, 6, 10)}
    for ours, stock in zip(
        rpn(images, features)[0], RPN.forward(rpn, images, features)[0], strict=True
    ):
        torch.testing.assert_close(ours.proposal_boxes.tensor, stock.proposal_boxes.tensor)


@pytest.mark.parametrize("keep", [True, False])
def test_likely_proposals_are_kept_past_the_count(keep):
    cfg = get_config("quick/fen.yaml", [*CPU, "MODEL.FEN.KEEP_LIKELY_PROPOSALS", keep])
    rpn = build_model(cfg).proposal_generator.eval()
    torch.nn.init.constant_(rpn.rpn_head.objectness_logits.bias[:1], 3)
    images = ImageList(torch.zeros(1, 3, 640, 640), [(640, 640)])
    (proposals,), _ = rpn(images, {"p4": torch.randn(1, 64, 40, 40)})
    assert len(proposals) > 1500 if keep else len(proposals) == 200


def test_the_rpn_head_keeps_an_odd_size():
    logits, deltas = FERPNHead(in_channels=8, channels=8, num_anchors=24)([torch.randn(1, 8, 5, 7)])
    assert (logits[0].shape, deltas[0].shape) == ((1, 24, 5, 7), (1, 96, 5, 7))


def test_the_papers_hyper_feature_is_at_stride_16():
    backbone = build_backbone(get_config("fen/r101_icdar2013.yaml", CPU))
    assert backbone(torch.zeros(1, 3, 64, 96))["hyper"].shape == (1, 1024, 4, 6)
    assert backbone.output_shape()["hyper"].stride == 16


def test_mining_adds_the_best_proposals_at_two_scales():
    heads = build_model(
        get_config("quick/fen.yaml", [*CPU, "MODEL.FEN.ROI.MINED_PROPOSALS", 1])
    ).roi_heads
    boxes = torch.tensor([[[0.0, 0, 9, 9], [100, 100, 200, 120]]])
    mined = heads.mine(BoxSlots(boxes, torch.tensor([[0.0, 1]])))
    wanted = torch.tensor([[115.0, 103, 185, 117], [85, 97, 215, 123]])
    torch.testing.assert_close(mined.boxes[0, 2:], wanted)


def test_half_regions_count_against_two_merged_words_and_add_no_box():
    heads = build_model(get_config("quick/fen.yaml", CPU)).roi_heads
    words = Boxes(torch.tensor([[0.0, 0, 100, 20], [200, 0, 245, 20], [255, 0, 300, 20]]))
    whole, merged = [0.0, 0, 100, 20], [200.0, 0, 300, 20]

    class Judge(torch.nn.Module):
        """Takes words for words, and the merged pair for one too."""

        def forward(self, maps, boxes, values=5):
            overlaps = pairwise_iou(Boxes(boxes[0]), Boxes.cat([words, Boxes([merged])]))
            scores = torch.where(overlaps.amax(dim=1) > 0.7, 0.9, 0.0)[None]
            return Pooled(scores, torch.zeros_like(boxes), None)

    heads.pooler = Judge()
    proposals = BoxSlots(torch.tensor([[whole, merged]]), torch.zeros(1, 2))
    found = heads.refine([], proposals, torch.tensor([[320.0, 32]]))
    assert found.boxes[0].tolist() == [whole, merged]
    assert found.scores[0].tolist() == pytest.approx([0.9, 0.9 * (1 - 0.25 * 0.9)])


def test_the_recipes_hyper_feature_takes_the_end_of_the_pyramid():
    backbone = build_backbone(get_config("recipes/fen.yaml", CPU))
    backbone(torch.rand(1, 3, 64, 64))["hyper"].sum().backward()
    assert backbone.trunk.output[0][-1][0].weight.grad.any()


def test_table_1_starts_from_a_dilated_trunk_that_fuses_nothing():
    backbone = build_backbone(get_config("fen/table1_rfcn.yaml", CPU))
    features = backbone(torch.rand(1, 3, 64, 96))
    assert features["res4"].shape[2:] == features["res5"].shape[2:] == (4, 6)
    assert backbone.output_shape()["res5"].stride == 16
    features["res4"].sum().backward()
    assert all(weight.grad is None for weight in backbone.model.blocks[3].parameters())


def test_dont_care_regions_give_no_samples():
    model = build_model(get_config("quick/fen.yaml", CPU))
    everything = Boxes(torch.tensor([[-999.0, -999, 999, 999]]))
    truth = Instances((64, 64), gt_boxes=everything, gt_classes=torch.tensor([-1]))
    with EventStorage():
        losses = model([{"image": torch.randint(0, 255, (3, 64, 64)), "instances": truth}] * 2)
    assert [loss.item() for loss in losses.values()] == [0] * 4


def test_its_parts_serve_a_stock_two_stage_model():
    stock = "MODEL.META_ARCHITECTURE", "GeneralizedRCNN", "MODEL.PROPOSAL_GENERATOR.NAME", "RPN"
    cfg = get_config("quick/fen.yaml", [*CPU, *stock])
    model = build_model(cfg)
    batch = [TextMapper(cfg)(record | {"seed": 1}) for record in load_records("synthetic_val")[:6]]
    with EventStorage() as storage:
        assert sum(model(batch).values()).isfinite()
    assert storage.latest()["roi_head/positives_per_negative"][0] > 0
    with torch.no_grad():
        assert len(model.eval()(batch)[1]["instances"].pred_boxes)


def test_a_fen_grows_from_the_coarse_levels_of_a_lasnet():
    fen = TextTrainer.build_model(get_config("recipes/fen.yaml", CPU)).eval()
    words = load_model(get_config("words.yaml", CPU), locate("words"))
    pixels = 255 * torch.rand(1, 64, 96, 3, generator=torch.manual_seed(0))
    torch.testing.assert_close(fen.features(pixels)["p4"], words.features(pixels)["p4"])
    # The trunk's maps differ tenfold in scale, and each new layer is set to its own.
    scene = torch.from_numpy(generate(99, "signs", (384, 384)).pixels)[None]
    assert all(0.2 < part.std() < 1.5 for part in fen.features(scene)["hyper"].chunk(4, dim=1))
