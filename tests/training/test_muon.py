import pytest
import torch

from fen_lasnet_d2.training.muon import Muon

DEVICES = ["cpu", *["cuda"] * torch.cuda.is_available()]


@pytest.mark.parametrize("device", DEVICES)
def test_each_step_follows_the_gradients_singular_vectors(device):
    torch.manual_seed(0)
    shapes = (32, 16, 3, 3), (32, 16, 3, 3), (96, 24, 1, 1), (20, 60)
    weights = [torch.zeros(shape, device=device) for shape in shapes]
    weights[0] = weights[0].to(memory_format=torch.channels_last)
    gradients = [torch.randn_like(weight) for weight in weights]
    for weight, gradient in zip(weights, gradients, strict=True):
        weight.grad = gradient.clone()
    Muon([{"params": weights}], lr=1.0, weight_decay=0.0).step()
    for weight, gradient in zip(weights, gradients, strict=True):
        left, _, right = torch.linalg.svd(gradient.flatten(1), full_matrices=False)
        assert torch.cosine_similarity(-weight.flatten(), (left @ right).flatten(), dim=0) > 0.97
        assert weight.square().mean().sqrt().item() == pytest.approx(0.2, rel=0.2)
