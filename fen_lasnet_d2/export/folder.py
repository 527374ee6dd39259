"""A trained model as a model folder."""

import copy
import io
import json
import warnings
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from detectron2.config import CfgNode
from torch import Tensor, nn

from ..config.files import portable_yaml
from ..decoders.lasnet import Decoding
from ..errors import InputError
from ..formats.splits import evenly
from ..geometry.boxes import Array
from ..images import Picture, Pixels
from ..inference.runtime import Network
from ..inference.tiling import pad
from ..modeling.lasnet.model import LASNet
from ..modeling.text_model import TextModel
from ..modeling.weights import read_weights, write_weights
from ..synthetic.scenes import generate
from ..zoo.folder import CONFIG, FLOAT_GRAPH, INT8_GRAPH, WEIGHTS, ModelSettings
from .quantisation import quantise

_CALIBRATION_SIDE = 1280
CALIBRATION_IMAGES = 32
_TOLERANCE = 1e-2


class _Graph(nn.Module):
    def __init__(self, model: TextModel) -> None:
        super().__init__()
        self.model = model

    def forward(self, pixels: Tensor) -> Tensor:
        return self.model.outputs(pixels)


def export_model(
    model: nn.Module, cfg: CfgNode, folder: Path, calibration: Sequence[Path] = ()
) -> None:
    """Write a model folder, with an int8 graph too if there are images to calibrate it on."""
    if not isinstance(model, TextModel):
        raise InputError(f"only LASNet and FEN can be exported, not {type(model).__name__}")
    folder.mkdir(parents=True, exist_ok=True)
    write_weights(model.state_dict(), folder)
    model = copy.deepcopy(model).cpu().eval()
    model.load_state_dict(read_weights(folder))

    graph = _trace(model)
    graphs = {FLOAT_GRAPH: graph}
    if calibration:
        graphs[INT8_GRAPH] = quantise(
            graph, map(_calibration_view, evenly(calibration, CALIBRATION_IMAGES))
        )
    for name, each in graphs.items():
        (folder / name).write_bytes(_point_at_weights(each, folder).SerializeToString())
    _check(model, folder)
    write_settings(model, cfg, folder)


def write_settings(model: Any, cfg: CfgNode, folder: Path) -> None:
    (folder / CONFIG).write_text(portable_yaml(cfg), encoding="utf-8")
    if isinstance(model, LASNet):
        kind: tuple[str, int, Decoding | None] = "LASNet", model.head.stride, model.head.decoding
    else:
        kind = "FEN", model.proposal_generator.anchor_generator.strides[0], None
    ModelSettings(*kind, asdict(model.search)).write(folder)


def _trace(model: TextModel) -> onnx.ModelProto:
    # PRESERVE leaves norms unfolded, so that the graph's weights are the model's own.
    buffer = io.BytesIO()
    name, axes = ("maps", ["rows", "columns"]) if model.rotated else ("boxes", ["slots"])
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            _Graph(model).eval(),
            (torch.zeros(2, 64, 96, 3, dtype=torch.uint8),),
            buffer,  # type: ignore[arg-type]
            dynamo=False,
            opset_version=17,
            training=torch.onnx.TrainingMode.PRESERVE,
            do_constant_folding=False,
            input_names=["image"],
            output_names=[name],
            dynamic_axes={
                "image": {0: "batch", 1: "height", 2: "width"},
                name: dict(enumerate(["batch", *axes])),
            },
        )
    graph = onnx.load_from_string(buffer.getvalue())
    for node in graph.graph.node:
        node.ClearField("doc_string")  # A stack trace, with the paths of this machine.
    return graph


def _point_at_weights(model: onnx.ModelProto, folder: Path) -> onnx.ModelProto:
    """Replace the graph's copy of each tensor by its place in the safetensors file."""
    with (folder / WEIGHTS).open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        start = file.tell()
    for tensor in model.graph.initializer:
        if entry := header.get(tensor.name.removeprefix("model.")):
            first, last = entry["data_offsets"]
            onnx.external_data_helper.set_external_data(
                tensor, WEIGHTS, start + first, last - first
            )
            tensor.ClearField("raw_data")
            if entry["dtype"] == "F16":
                name, tensor.name = tensor.name, f"{tensor.name}.float16"
                tensor.data_type = onnx.TensorProto.FLOAT16
                cast = onnx.helper.make_node(
                    "Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT
                )
                model.graph.node.insert(0, cast)
    return model


def _calibration_view(path: Path) -> Pixels:
    picture = Picture(path)
    return pad(picture.resized(picture.scaled_size(min(_CALIBRATION_SIDE / max(picture.size), 1))))


def _check(model: TextModel, folder: Path) -> None:
    """Tracing can freeze a size without a word, so compare at another."""
    pixels = generate(0, "plain", (352, 224)).pixels
    with torch.no_grad():
        wanted = model.outputs(torch.from_numpy(pixels)[None])[0].numpy()
    got = Network(folder / FLOAT_GRAPH)(pixels, np.copy)
    if got.shape[1:] != wanted.shape[1:] or not (_same_maps if model.rotated else _same_boxes)(
        got, wanted
    ):
        raise InputError("the exported graph disagrees with PyTorch", folder / FLOAT_GRAPH)


def _same_maps(got: Array, wanted: Array) -> bool:
    return got.shape == wanted.shape and np.allclose(got, wanted, _TOLERANCE, _TOLERANCE)


def _same_boxes(got: Array, wanted: Array) -> bool:
    """Rounding can reorder near ties, and change which of them NMS keeps."""
    paired = np.isclose(got[None], wanted[:, None], _TOLERANCE, _TOLERANCE).all(axis=2).any(axis=1)
    return bool(paired.mean() > 0.9)
