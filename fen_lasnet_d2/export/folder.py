"""A trained model as a model folder."""

import copy
import io
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from detectron2.config import CfgNode
from torch import Tensor, nn

from ..config.files import portable_yaml
from ..config.stored_settings import inference_keys
from ..errors import InputError
from ..formats.splits import evenly
from ..images import ImageSource, Picture, Pixels
from ..inference.runtime import Network
from ..inference.tiling import pad
from ..modeling.text_model import TextModel
from ..modeling.weights import read_weights, write_weights
from ..synthetic.scenes import generate
from ..zoo.folder import CONFIG, FLOAT_GRAPH, INT8_GRAPH, WEIGHTS
from ..zoo.integrity import checksums_of, tensor_places
from ..zoo.settings import ModelSettings
from .quantisation import quantise
from .refitting import refit_last_layer

_CALIBRATION_SIDE = 1280
CALIBRATION_IMAGES = 32


class _Graph(nn.Module):
    def __init__(self, model: TextModel) -> None:
        super().__init__()
        self.model = model

    def forward(self, pixels: Tensor) -> Tensor:
        return self.model.outputs(pixels)


def export_model(
    model: nn.Module, cfg: CfgNode, folder: Path, calibration: Sequence[ImageSource] = ()
) -> None:
    """Write a model folder, with an int8 graph too if there are images to calibrate it on."""
    if not isinstance(model, TextModel):
        raise InputError(f"only a TextModel, such as LASNet, exports; not {type(model).__name__}")
    folder.mkdir(parents=True, exist_ok=True)
    write_weights(model.state_dict(), folder / WEIGHTS)
    model = copy.deepcopy(model).cpu().eval()
    model.load_state_dict(read_weights(folder / WEIGHTS))

    graph = _trace(model)
    graphs = {FLOAT_GRAPH: graph}
    if calibration:
        views = list(map(_calibration_view, evenly(calibration, CALIBRATION_IMAGES)))
        graphs[INT8_GRAPH] = quantise(graph, views)
        if text_mask := model.decoder.text_mask:
            refit_last_layer(graphs[INT8_GRAPH], graph, views, text_mask)
    for name, each in graphs.items():
        (folder / name).write_bytes(_point_at_weights(each, folder).SerializeToString())
    _check(model, folder)
    write_settings(model, cfg, folder)


def write_settings(model: TextModel, cfg: CfgNode, folder: Path) -> None:
    settings = ModelSettings(model.decoder, model.search, checksums_of(folder))
    elsewhere = [*inference_keys(cfg, settings), "INPUT.MAX_SIZE_TEST"]
    cfg = cfg.clone()
    cfg.merge_from_list(["INPUT.MIN_SIZE_TEST", 0])  # Its sizes are now in the settings.
    (folder / CONFIG).write_text(portable_yaml(cfg, without=elsewhere), encoding="utf-8")
    settings.write(folder)


def _trace(model: TextModel) -> onnx.ModelProto:
    # PRESERVE leaves norms unfolded, so that the graph's weights are the model's own.
    buffer = io.BytesIO()
    name, *axes = model.decoder.output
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
    places = tensor_places(folder / WEIGHTS)
    for tensor in model.graph.initializer:
        if place := places.get(tensor.name.removeprefix("model.")):
            offset, length, kind = place
            onnx.external_data_helper.set_external_data(tensor, WEIGHTS, offset, length)
            tensor.ClearField("raw_data")
            if kind == "F16":
                name, tensor.name = tensor.name, f"{tensor.name}.float16"
                tensor.data_type = onnx.TensorProto.FLOAT16
                cast = onnx.helper.make_node(
                    "Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT
                )
                model.graph.node.insert(0, cast)
    return model


def _calibration_view(source: ImageSource) -> Pixels:
    picture = Picture(source)
    return pad(picture.resized(picture.scaled_size(min(_CALIBRATION_SIDE / max(picture.size), 1))))


def _check(model: TextModel, folder: Path) -> None:
    """Tracing can freeze a size without a word, so compare at another."""
    pixels = generate(0, "plain", (352, 224)).pixels
    with torch.no_grad():
        wanted = model.outputs(torch.from_numpy(pixels)[None])[0].numpy()
    got = Network(folder / FLOAT_GRAPH)(pixels, np.copy)
    if not model.decoder.agree(got, wanted):
        raise InputError("the exported graph disagrees with PyTorch", folder / FLOAT_GRAPH)
