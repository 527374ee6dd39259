"""The CUDA points, on mocks."""

from unittest.mock import MagicMock

import torch

from fen_lasnet_d2.training.loss_log import LossLog
from fen_lasnet_d2.training.precision import has_bfloat16, mixed_precision


def test_bfloat16_is_asked_of_the_chosen_gpu(monkeypatch):
    monkeypatch.setattr(torch, "cuda", cuda := MagicMock())
    has_bfloat16.__wrapped__(torch.device("cuda:1"))
    assert [call[0] for call in cuda.mock_calls][:3] == [
        "device",
        "device().__enter__",
        "is_bf16_supported",
    ]
    cuda.device.assert_called_once_with(torch.device("cuda:1"))


def test_losses_are_awaited_on_their_own_gpu(monkeypatch):
    monkeypatch.setattr(torch, "cuda", cuda := MagicMock())
    monkeypatch.setattr(torch, "stack", stack := MagicMock())
    LossLog().add(0, {"loss": torch.ones(())}, [])
    cuda.current_stream.assert_called_once_with(stack().detach().device)
    cuda.Event().record.assert_called_once_with(cuda.current_stream())


def test_float32_is_not_tf32():
    with mixed_precision(torch.device("cpu"), wanted=False):
        assert not torch.backends.cudnn.allow_tf32
    assert torch.backends.cudnn.allow_tf32
