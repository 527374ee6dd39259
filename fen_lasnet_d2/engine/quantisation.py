"""An int8 ONNX graph that rounds the float graph's own weights as it loads."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from ..geometry.boxes import Array
from ..images import Pixels
from ..inference.runtime import core

# Without VNNI, pairs of products are summed in 16 bits, which 8-bit weights can overflow.
_WEIGHT_LEVELS = 63
# A depthwise convolution has no such pairs.
_DEPTHWISE_LEVELS = 127


def quantise(model: onnx.ModelProto, samples: Iterable[Pixels]) -> onnx.ModelProto:
    """Round the weights, and the maps between layers to the ranges seen in `samples`."""
    graph = model.graph
    weights = {each.name: numpy_helper.to_array(each) for each in graph.initializer}
    convolutions = [node for node in graph.node if node.op_type == "Conv"]
    made = {node.output[0]: node for node in graph.node}
    # The last layer's outputs are logarithms and angles, so it keeps every bit of its weights.
    filters = {node.input[1] for node in convolutions[:-1]}
    maps = {node.input[0] for node in graph.node if node.op_type in ("Conv", "Resize")}
    # The runtime enlarges a map in float32, at four times the memory, to add it to a float one.
    enlarged = {node.output[0] for node in graph.node if node.op_type == "Resize"}
    sums = [node for node in graph.node if node.op_type == "Add" and enlarged & set(node.input)]
    products = {node.output[0] for node in graph.node if node.op_type == "Mul"}
    maps |= products & {name for node in sums for name in node.input}
    maps -= {convolutions[-1].input[0]}
    ranges = _measure(model, sorted(maps & made.keys()), samples)

    result = onnx.ModelProto()
    result.CopyFrom(model)
    del result.graph.node[:]

    def round_trip(name: str, scale: Array, zero: type, **axis: Any) -> None:
        steps = [f"{name}.scale", f"{name}.zero"]
        values: list[Any] = [
            np.maximum(scale, 1e-12).astype(np.float32),
            np.zeros_like(scale, zero),
        ]
        result.graph.initializer.extend(map(numpy_helper.from_array, values, steps))
        result.graph.node.extend(
            [
                helper.make_node("QuantizeLinear", [name, *steps], [f"{name}.int8"], **axis),
                helper.make_node(
                    "DequantizeLinear", [f"{name}.int8", *steps], [f"{name}.q"], **axis
                ),
            ]
        )

    for name in sorted(filters):
        levels = _DEPTHWISE_LEVELS if weights[name].shape[1] == 1 else _WEIGHT_LEVELS
        round_trip(name, np.abs(weights[name]).max(axis=(1, 2, 3)) / levels, np.int8, axis=0)
    for node in graph.node:
        result.graph.node.append(node)
        result.graph.node[-1].input[:] = [
            f"{name}.q" if name in filters or name in ranges else name for name in node.input
        ]
        if node.output[0] in ranges:
            low, high = ranges[node.output[0]]
            scale, zero = (high / 255, np.uint8) if low >= 0 else (max(-low, high) / 127, np.int8)
            round_trip(node.output[0], np.array(scale), zero)
    return result


def _measure(
    model: onnx.ModelProto, names: list[str], samples: Iterable[Pixels]
) -> dict[str, Array]:
    """Each map's least and greatest value in a typical image."""
    probe = onnx.ModelProto()
    probe.CopyFrom(model)
    del probe.graph.output[:]
    probe.graph.output.extend(
        helper.make_tensor_value_info(n, onnx.TensorProto.FLOAT, None) for n in names
    )
    settings = {"INFERENCE_PRECISION_HINT": "f32"}
    compiled = core().compile_model(core().read_model(probe.SerializeToString()), "CPU", settings)
    runs = (compiled(pixels[None], share_outputs=True) for pixels in samples)
    seen = [[(run[name].min(), run[name].max()) for name in names] for run in runs]
    return dict(zip(names, np.mean(seen, axis=0), strict=True))
