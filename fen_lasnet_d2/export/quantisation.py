"""An int8 ONNX graph that rounds the float graph's own weights as it loads."""

from collections.abc import Callable, Iterable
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
    copies = {node.output[0]: node.input[0] for node in graph.node if node.op_type == "Identity"}
    filters, maps = _what_to_round(graph)
    ranges, means = _measure(model, sorted(maps), samples)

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
        round_trip(name, _steps(weights[name]), np.int8, axis=0)
    for node in graph.node:
        inputs = [f"{name}.q" if name in filters or name in ranges else name for name in node.input]
        if node.op_type == "Conv" and node.input[1] in filters and node.input[0] in means:
            # A bias that equals another is stored once, so it may have no initializer of its own.
            bias = weights[copies.get(inputs[2], inputs[2])] if len(inputs) > 2 else 0
            bias = (bias - _drift(weights[node.input[1]], means[node.input[0]])).astype(np.float32)
            inputs[2:] = [f"{node.output[0]}.bias"]
            result.graph.initializer.append(numpy_helper.from_array(bias, inputs[2]))
        result.graph.node.append(node)
        result.graph.node[-1].input[:] = inputs
        if node.output[0] in ranges:
            low, high = ranges[node.output[0]]
            scale, zero = (high / 255, np.uint8) if low >= 0 else (max(-low, high) / 127, np.int8)
            round_trip(node.output[0], np.array(scale), zero)
    return result


def _steps(weight: Array) -> Array:
    """The gap between neighbouring levels, for each filter."""
    levels = _DEPTHWISE_LEVELS if weight.shape[1] == 1 else _WEIGHT_LEVELS
    return np.maximum(np.abs(weight).max(axis=(1, 2, 3)) / levels, 1e-12)


def _drift(weight: Array, means: Array) -> Array:
    """How far rounding moves each filter's mean output, given each input channel's mean."""
    steps = _steps(weight)[:, None, None, None]
    errors = (np.round(weight / steps) * steps - weight).sum(axis=(2, 3))
    groups = means.reshape(-1, weight.shape[1])
    return np.asarray((errors * groups.repeat(len(weight) // len(groups), axis=0)).sum(axis=1))


def _what_to_round(graph: onnx.GraphProto) -> tuple[set[str], set[str]]:
    """The names of the weights, and of the maps."""
    made = {node.output[0]: node for node in graph.node}

    def nodes(*kinds: str) -> list[onnx.NodeProto]:
        return [node for node in graph.node if node.op_type in kinds]

    # A layer whose maps are the result gives logarithms and angles, so it keeps every bit.
    results = {each.name for each in graph.output}
    results |= {node.input[0] for node in nodes("Transpose") if node.output[0] in results}
    results |= {
        name for node in nodes("Concat") if node.output[0] in results for name in node.input
    }
    results |= {node.input[0] for node in nodes("Resize") if node.output[0] in results}
    rounded = [node for node in nodes("Conv") if node.output[0] not in results]
    maps = {node.input[0] for node in rounded + nodes("Resize")} - results

    # The runtime enlarges a map in float32, at four times the memory, to add it to a float one.
    enlarged, products = ({node.output[0] for node in nodes(kind)} for kind in ("Resize", "Mul"))
    sums = [node for node in nodes("Add") if enlarged & set(node.input)]
    maps |= products & {name for node in sums for name in node.input}
    return {node.input[1] for node in rounded}, maps & made.keys()


def _measure(
    model: onnx.ModelProto, names: list[str], samples: Iterable[Pixels]
) -> tuple[dict[str, Array], dict[str, Array]]:
    """Each map's least and greatest value in a typical image, and its channels' means."""
    runs = map(probe(model, names), samples)
    seen = [
        {name: np.r_[run[name].min(), run[name].max(), run[name].mean((0, 2, 3))] for name in names}
        for run in runs
    ]
    typical = {name: np.mean([each[name] for each in seen], axis=0) for name in names}
    return {name: typical[name][:2] for name in names}, {name: typical[name][2:] for name in names}


def probe(model: onnx.ModelProto, names: list[str]) -> Callable[[Pixels], Any]:
    """From an image to these maps by name, which the next call overwrites."""
    opened = onnx.ModelProto()
    opened.CopyFrom(model)
    del opened.graph.output[:]
    opened.graph.output.extend(
        helper.make_tensor_value_info(n, onnx.TensorProto.FLOAT, None) for n in names
    )
    settings = {"INFERENCE_PRECISION_HINT": "f32"}
    compiled = core().compile_model(core().read_model(opened.SerializeToString()), "CPU", settings)
    return lambda pixels: compiled(pixels[None], share_outputs=True)
