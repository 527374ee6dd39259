"""Building blocks that several networks share."""

from typing import Any

import torch
from detectron2.layers import get_norm
from torch import Tensor, nn
from torch.nn import functional as F

Kernel = int | tuple[int, int]


def _keeping_size(kernel: Kernel) -> Kernel:
    return kernel // 2 if isinstance(kernel, int) else (kernel[0] // 2, kernel[1] // 2)


class Predictor(nn.Conv2d):
    """A last convolution, whose outputs start near zero. Its weights never decay."""

    def __init__(self, inputs: int, outputs: int, kernel: Kernel = 1) -> None:
        super().__init__(inputs, outputs, kernel, padding=_keeping_size(kernel))
        nn.init.normal_(self.weight, std=0.01)
        self.bias = nn.Parameter(torch.zeros(outputs))


class ConvBlock(nn.Sequential):
    """Convolution, norm and ReLU, keeping the size."""

    def __init__(self, inputs: int, outputs: int, kernel: Kernel, norm: str) -> None:
        conv = nn.Conv2d(inputs, outputs, kernel, padding=_keeping_size(kernel), bias=not norm)
        super().__init__(conv, get_norm(norm, outputs) or nn.Identity(), nn.ReLU(inplace=True))

    def forward(self, input: Tensor) -> Tensor:
        conv, norm, relu = self
        return relu(folded(conv, norm, input) if can_fold(conv, norm) else norm(conv(input)))


class Classifier(nn.Sequential):
    """The layers that tell classes apart. They mostly start afresh on a trained network."""


def can_fold(conv: nn.Module, norm: nn.Module) -> bool:
    """Whether the convolution trains under a norm that keeps its running statistics."""
    is_frozen = isinstance(norm, nn.BatchNorm2d) and not norm.training
    return is_frozen and conv.training and type(conv) in (nn.Conv2d, DepthwiseConv2d)


def folded(conv: Any, norm: Any, input: Tensor) -> Tensor:
    """Scaling the filters in place of their outputs spares a CPU's step a fifth of its time."""
    scale = norm.weight * torch.rsqrt(norm.running_var + norm.eps)
    centre = norm.running_mean if conv.bias is None else norm.running_mean - conv.bias
    return conv._conv_forward(
        input, conv.weight * scale.view(-1, 1, 1, 1), norm.bias - centre * scale
    )


def upsample(features: Tensor, factor: int = 2) -> Tensor:
    return F.interpolate(features, scale_factor=float(factor), mode="nearest")


class DepthwiseConv2d(nn.Conv2d):
    """The same convolution, with a backward pass that avoids oneDNN's slow fallbacks.

    It has no fast kernel for the input's gradient of a strided bfloat16 depthwise convolution,
    nor for the weights' gradient past 3x3. Those took two fifths of a MobileNet's step.
    """

    @classmethod
    def adopt(cls, network: nn.Module) -> None:
        for conv in network.modules():
            if (
                type(conv) is nn.Conv2d
                and conv.groups == conv.in_channels == conv.out_channels
                and conv.bias is None
                and conv.dilation == (1, 1)
                and conv.padding_mode == "zeros"
            ):
                conv.__class__ = cls

    def _conv_forward(self, input: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        if not (self.training and input.device.type == "cpu"):
            return super()._conv_forward(input, weight, bias)
        bias = None if bias is None else bias.to(input.dtype)
        return _Depthwise.apply(input, weight.to(input.dtype), bias, self.stride, self.padding)


class _Depthwise(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, input: Tensor, weight: Tensor, bias: Any, *settings: Any) -> Tensor:
        context.save_for_backward(input, weight)
        context.settings = stride, padding = settings
        return F.conv2d(input, weight, bias, stride, padding, 1, len(weight))

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        (gradient,), (input, weight) = gradients, context.saved_tensors
        gradient, (stride, padding) = gradient.to(input.dtype), context.settings
        batch, channels, rows, columns = input.shape
        dtype = input.dtype if stride == (1, 1) else torch.promote_types(input.dtype, torch.float32)
        of_bias = gradient.sum(dim=(0, 2, 3)) if context.needs_input_grad[2] else None

        def stock(wanted: int, dtype: torch.dtype) -> Tensor:
            shaped = torch.empty_like(input, dtype=dtype) if wanted == 0 else input
            result: Tensor = torch.ops.aten.convolution_backward(
                *(gradient.to(dtype), shaped, weight.to(dtype), None, stride, padding, (1, 1)),
                *(False, (0, 0), channels, (wanted == 0, wanted == 1, False)),
            )[wanted]
            return result.to(input.dtype)

        if max(weight.shape[2:]) <= 3:
            return stock(0, dtype), stock(1, input.dtype), of_bias, None, None
        # The weights' gradient is itself a depthwise convolution: of each map with its gradient.
        maps = input.permute(2, 3, 0, 1).reshape(1, rows, columns, -1).permute(0, 3, 1, 2)
        kernels = gradient.reshape(-1, 1, *gradient.shape[2:])
        each = F.conv2d(maps, kernels, None, 1, padding, stride, batch * channels)
        each = each[0, :, : weight.shape[2], : weight.shape[3]].reshape(batch, *weight.shape)
        return stock(0, dtype), each.sum(dim=0), of_bias, None, None
