"""Fitting a dense int8 graph's last layer, which stays in float32, to the float graph's maps.

Rounding shifts the features on text by other amounts than elsewhere. Left so, it tilts every box.
"""

from collections.abc import Callable, Iterable

import numpy as np
import onnx
from onnx import numpy_helper

from ..geometry.boxes import Array, Mask
from ..images import Pixels
from .quantisation import probe

# In locations with typical features: how strongly the layer is held to its own weights.
_RIDGE = 1.0
# No picture counts as more locations than this, or pages would leave photos no say.
_MOST_LOCATIONS = 500


def refit_last_layer(
    rounded: onnx.ModelProto,
    exact: onnx.ModelProto,
    samples: Iterable[Pixels],
    is_read: Callable[[Array], Mask],
) -> None:
    """By least squares and in place. `is_read` marks locations of (rows, columns, channels)."""
    layer, maps = _last_layer(rounded.graph), exact.graph.output[0].name
    stored = {each.name: each for each in rounded.graph.initializer}
    weight, bias = (numpy_helper.to_array(stored[name]) for name in layer.input[1:])
    own = np.vstack([weight[:, :, 0, 0].T, bias]).astype(np.float64)

    features_of, maps_of = probe(rounded, [layer.input[0]]), probe(exact, [maps])
    gram, moments, count = np.zeros((len(own), len(own))), np.zeros_like(own), 0
    for pixels in samples:
        wanted = maps_of(pixels)[maps][0]
        rows, columns = np.nonzero(is_read(wanted))
        features = features_of(pixels)[layer.input[0]][0][:, rows, columns].T
        features = np.column_stack([features, np.ones(len(rows))])
        weighted = features.T * _MOST_LOCATIONS / max(len(rows), _MOST_LOCATIONS)
        gram += weighted @ features
        moments += weighted @ (wanted[rows, columns, : len(bias)] - features @ own)
        count += min(len(rows), _MOST_LOCATIONS)
    if not count:
        return
    gram += _RIDGE * np.trace(gram) / count * np.eye(len(own))
    fitted = (own + np.linalg.solve(gram, moments)).astype(np.float32)
    for place, values in enumerate((fitted[:-1].T.reshape(weight.shape), fitted[-1]), 1):
        layer.input[place] += ".fitted"
        rounded.graph.initializer.append(numpy_helper.from_array(values, layer.input[place]))


def _last_layer(graph: onnx.GraphProto) -> onnx.NodeProto:
    """The convolution that gives the first channels of the maps."""
    made = {node.output[0]: node for node in graph.node}
    node = made[graph.output[0].name]
    while node.op_type != "Conv":
        node = made[node.input[0]]
    return node
