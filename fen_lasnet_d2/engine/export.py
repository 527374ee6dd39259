"""A trained model as a model folder."""

import copy
import io
import json
import warnings
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
import onnx
import torch
from detectron2.config import CfgNode
from torch import Tensor, nn

from ..errors import InputError
from ..formats.splits import evenly
from ..images import Picture, Pixels
from ..inference.runtime import Network
from ..inference.tiling import pad
from ..modeling.lasnet.model import LASNet
from ..synthetic.scenes import generate
from ..zoo.folder import CONFIG, FLOAT_GRAPH, INT8_GRAPH, WEIGHTS, ModelSettings
from .config_files import portable_yaml
from .quantisation import quantise
from .weights import read_weights, write_weights

_CALIBRATION_SIDE = 1280
CALIBRATION_IMAGES = 32
_TOLERANCE = 1e-2


class _Maps(nn.Module):
    def __init__(self, model: LASNet) -> None:
        super().__init__()
        self.model = model

    def forward(self, pixels: Tensor) -> Tensor:
        return self.model.dense(pixels)


def export_model(
    model: nn.Module, cfg: CfgNode, folder: Path, calibration: Sequence[Path] = ()
) -> None:
    """Write a model folder, with an int8 graph too if there are images to calibrate it on."""
    if not isinstance(model, LASNet):
        raise InputError(f"only LASNet can be exported, not {type(model).__name__}")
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


def write_settings(model: LASNet, cfg: CfgNode, folder: Path) -> None:
    (folder / CONFIG).write_text(portable_yaml(cfg), encoding="utf-8")
    ModelSettings("LASNet", model.head.stride, model.head.decoding, asdict(model.search)).write(
        folder
    )


def _trace(model: LASNet) -> onnx.ModelProto:
    # PRESERVE leaves norms unfolded, so that the graph's weights are the model's own.
    buffer = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            _Maps(model).eval(),
            (torch.zeros(1, 64, 96, 3, dtype=torch.uint8),),
            buffer,  # type: ignore[arg-type]
            dynamo=False,
            opset_version=17,
            training=torch.onnx.TrainingMode.PRESERVE,
            do_constant_folding=False,
            input_names=["image"],
            output_names=["maps"],
            dynamic_axes={
                "image": {0: "batch", 1: "height", 2: "width"},
                "maps": {0: "batch", 1: "rows", 2: "columns"},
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


def _check(model: LASNet, folder: Path) -> None:
    """Tracing can freeze a size without a word, so compare at another."""
    pixels = generate(0, "plain", (352, 224)).pixels
    with torch.no_grad():
        wanted = model.dense(torch.from_numpy(pixels)[None])[0].numpy()
    got = Network(folder / FLOAT_GRAPH)(pixels, np.copy)
    if got.shape != wanted.shape or not np.allclose(got, wanted, _TOLERANCE, _TOLERANCE):
        raise InputError("the exported graph disagrees with PyTorch", folder / FLOAT_GRAPH)
