"""bfloat16, where the processor has it."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import torch


@cache
def has_bfloat16(device: torch.device) -> bool:
    """Whether it is done in hardware. Emulated, it is slower than float32."""
    if device.type == "cuda":
        with torch.cuda.device(device):
            return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())


@contextmanager
def mixed_precision(device: torch.device, wanted: bool = True) -> Iterator[None]:
    """Where it is not wanted, float32 is float32: cuDNN would otherwise round to TF32."""
    cudnn: Any = torch.backends.cudnn
    allowed, cudnn.allow_tf32 = cudnn.allow_tf32, cudnn.allow_tf32 and wanted
    try:
        with torch.autocast(device.type, torch.bfloat16, enabled=wanted and has_bfloat16(device)):
            yield
    finally:
        cudnn.allow_tf32 = allowed
