"""A model folder as one ONNX file, for a runtime that has none of our code."""

from pathlib import Path

import onnx

from ..zoo.folder import FLOAT_GRAPH, SETTINGS, WEIGHTS, network_folder
from ..zoo.integrity import verify
from ..zoo.settings import ModelSettings


def write_single_file(folder: Path, path: Path) -> None:
    """The float graph with its weights inside, and `model.json` among its metadata."""
    files = network_folder(folder)
    verify(files, ModelSettings.read(folder).checksums, FLOAT_GRAPH)
    # ONNX's own loader refuses weights behind a link.
    model = onnx.load_from_string((files / FLOAT_GRAPH).read_bytes())
    weights = (files / WEIGHTS).read_bytes()
    for tensor in filter(onnx.external_data_helper.uses_external_data, model.graph.initializer):
        place = onnx.external_data_helper.ExternalDataInfo(tensor)
        start = place.offset or 0
        tensor.raw_data = weights[start : start + (place.length or 0)]
        tensor.ClearField("external_data")
        tensor.ClearField("data_location")
    onnx.helper.set_model_props(model, {SETTINGS: (folder / SETTINGS).read_text("utf-8")})
    path.write_bytes(model.SerializeToString())
