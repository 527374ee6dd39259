import copy

import pytest
import timm
import torch
from detectron2.modeling import build_backbone, build_model
from torch import nn

from fen_lasnet_d2 import InputError, get_config
from fen_lasnet_d2.modeling import TimmBackbone
from fen_lasnet_d2.modeling.layers import DepthwiseConv2d


@pytest.mark.parametrize(("kernel", "stride"), [(3, 1), (3, 2), (5, 1), (5, 2), (7, 2)])
@pytest.mark.parametrize("size", [(12, 16), (11, 13)])
def test_our_depthwise_gradients_equal_pytorchs(kernel, stride, size):
    stock = nn.Conv2d(6, 6, kernel, stride, kernel // 2, groups=6, bias=False).double()
    ours = copy.deepcopy(stock)
    DepthwiseConv2d.adopt(ours)
    image = torch.randn(3, 6, *size, dtype=torch.float64).to(memory_format=torch.channels_last)
    image.requires_grad_()
    got, wanted = (
        torch.autograd.grad(c(image).sin().sum(), (image, c.weight)) for c in (ours, stock)
    )
    assert type(ours) is DepthwiseConv2d
    torch.testing.assert_close(got, wanted)


@pytest.fixture
def hub(monkeypatch):
    """Random weights stand in for the download. Collects the models that were asked for."""
    real, made = timm.create_model, []

    def create(name, pretrained=False, **options):
        model = real(name, **options).eval()
        if pretrained:
            for weight in model.parameters():
                weight.data += 0.02 * torch.randn_like(weight)
            made.append(model)
        return model

    monkeypatch.setattr(timm, "create_model", create)
    return made


def test_detectron2s_resnet_computes_what_timms_does(hub):
    trunk = build_backbone(get_config("lasnet/r50_pretrain.yaml")).bottom_up.eval()
    image = torch.randn(1, 3, 64, 64)
    torch.testing.assert_close(trunk(image)["res5"], hub[0].forward_features(image))


def test_timm_weights_load_only_when_no_others_will(hub):
    build_backbone(get_config("words.yaml"))
    assert hub == []
    trunk = build_backbone(get_config("lasnet/small.yaml")).bottom_up.eval()
    image = torch.randn(1, 3, 64, 64)
    torch.testing.assert_close(trunk(image)["res4"], hub[0](image)[3])


@pytest.mark.parametrize(
    "mistake",
    [
        ["MODEL.RESNETS.STRIDE_IN_1X1", True],
        ["MODEL.PIXEL_STD", [1.0] * 3],
        ["INPUT.FORMAT", "BGR"],
    ],
)
def test_silent_mistakes_are_named(hub, mistake):
    with pytest.raises(InputError, match=mistake[0]):
        build_backbone(get_config("lasnet/r50_pretrain.yaml", mistake))


def test_any_timm_model_and_frozen_modules():
    trunk = TimmBackbone(name="resnet18", frozen=["conv1", "bn1"]).train()
    assert (trunk.output_shape()["res3"].stride, trunk.output_shape()["res3"].channels) == (8, 128)
    assert not trunk.model.bn1.training and not trunk.model.conv1.weight.requires_grad


def test_folding_frozen_norms_changes_no_gradient(monkeypatch):
    keys = "MODEL.DEVICE", "cpu", "MODEL.FROZEN_STATISTICS", True
    torch.manual_seed(0)
    model = build_model(get_config("quick/lasnet.yaml", keys)).double()
    for name, value in model.state_dict().items():
        if value.ndim == 1:
            value.uniform_(0.5, 1.5) if "var" in name else value.normal_(0.3, 0.3)
    pixels = torch.rand(2, 3, 64, 64, dtype=torch.float64)

    def gradients():
        loss = model.backbone(pixels)["p2"].square().mean()
        return torch.autograd.grad(loss, list(model.backbone.parameters()))

    folded = gradients()
    for module in ("layers", "timm_blocks"):
        monkeypatch.setattr(f"fen_lasnet_d2.modeling.{module}.can_fold", lambda *_: False)
    torch.testing.assert_close(folded, gradients())
