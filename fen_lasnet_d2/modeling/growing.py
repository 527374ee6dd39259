"""Starting a model from those layers of another that fit it: `MODEL.GROW_FROM`."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from ..errors import InputError
from ..synthetic.scenes import generate
from .text_model import TextModel
from .weights import weights_of

_LATERAL = re.compile(r"(backbone\..*)lateral\.\d+\.0\.weight")
_SCENES = 8


def grow_from(model: nn.Module, folder: Path) -> None:
    """Copy each weight that has the same name and shape. The other layers start afresh."""
    own = model.state_dict()
    weights = _with_pyramid_as_in(own, weights_of(folder))
    unfit = {
        n.rpartition(".")[0] for n, w in weights.items() if n not in own or own[n].shape != w.shape
    }
    fitting = {n: w for n, w in weights.items() if n.rpartition(".")[0] not in unfit}
    if not any(name.startswith("backbone.") for name in fitting):
        raise InputError(
            "has another backbone, so MODEL.GROW_FROM has nothing to start from", folder
        )
    model.load_state_dict(fitting, strict=False)
    if isinstance(model, TextModel) and model.frozen_statistics:
        norms = {n: m for n, m in model.named_modules() if isinstance(m, nn.BatchNorm2d)}
        _fit_statistics(model, [m for n, m in norms.items() if f"{n}.weight" not in fitting])


@torch.no_grad()
def _fit_statistics(model: TextModel, norms: list[nn.BatchNorm2d]) -> None:
    """A frozen norm never learns the scale of its input, which in a trained trunk is far from 1."""
    pixels = np.stack([generate(seed, "signs", (384, 384)).pixels for seed in range(_SCENES)])
    model.eval()
    for norm in norms:
        norm.train().momentum = None  # The plain mean of the batches so far.
    model.outputs(torch.from_numpy(pixels).to(model.device))
    model.train()


def _with_pyramid_as_in(own: dict[str, Tensor], weights: dict[str, Tensor]) -> dict[str, Tensor]:
    """FEN keeps its `TextFPN` further in than LASNet, and has only the coarse levels."""
    (home, levels), (origin, given) = _pyramid_in(own), _pyramid_in(weights)
    if not (levels and given):
        return weights
    renamed = {}
    for name, weight in weights.items():
        part, number, rest = [*name.removeprefix(origin).split(".", 2), ""][:3]
        if part in ("lateral", "top_down", "output"):
            name = f"{home}{part}.{int(number) + levels - given}.{rest}"
        elif part == "bottom_up":
            name = home + name.removeprefix(origin)
        renamed[name] = weight
    return renamed


def _pyramid_in(names: Iterable[str]) -> tuple[str, int]:
    """What its names start with, and how many levels it has."""
    found = [match for name in names if (match := _LATERAL.fullmatch(name))]
    return found[0][1] if found else "", len(found)
