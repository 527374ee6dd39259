import numpy as np
import onnx
import pytest
from onnx.reference import ReferenceEvaluator

from fen_lasnet_d2.export.quantisation import quantise
from fen_lasnet_d2.export.refitting import refit_last_layer
from fen_lasnet_d2.inference.runtime import Network, core

RNG = np.random.default_rng(0)
PIXELS = RNG.integers(0, 256, (64, 96, 3), np.uint8)
# A small pyramid with LASNet's attention, and the ways in which a graph may end.
PYRAMID = """
    planes = Transpose <perm = [0, 3, 1, 2]> (image)
    x = Cast <to = 1> (planes)
    first = Conv <strides = [2, 2]> (x, stem)
    fine = Relu (first)
    second = Conv <strides = [2, 2]> (fine, down)
    coarse = Relu (second)
    twice = Constant <value = float[4] {1, 1, 2, 2}> ()
    enlarged = Resize (coarse, , twice)
    logit = Conv (fine, attention)
    weight = Sigmoid (logit)
    weighted = Mul (fine, weight)
    fused = Add (weighted, enlarged)
    third = Conv (fused, tower)
    features = Relu (third)
    maps = Conv (features, last)
"""
ENDINGS = {
    "float[1, ?, ?, 4]": "y = Transpose <perm = [0, 2, 3, 1]> (maps)",
    "float[1, 4, 5]": """
        shape = Constant <value = int64[3] {1, 4, -1}> ()
        rows = Reshape (maps, shape)
        count = Constant <value = int64[1] {5}> ()
        y, places = TopK (rows, count)
    """,
}


def pyramid(output):
    model = onnx.parser.parse_model(
        f"""<ir_version: 8, opset_import: ["" : 17]>
        g (uint8[1, H, W, 3] image) => ({output} y) {{ {PYRAMID} {ENDINGS[output]} }}"""
    )
    shapes = {"stem": (16, 3), "down": (16, 16), "attention": (1, 16), "tower": (16, 16)}
    for name, shape in (shapes | {"last": (4, 16)}).items():
        values = RNG.normal(0, 0.01 if name == "stem" else 0.25, (*shape, 1, 1))
        model.graph.initializer.append(onnx.numpy_helper.from_array(values.astype("f"), name))
    return model


@pytest.mark.parametrize("output", ENDINGS)
def test_int8_is_close_to_the_reference_implementation(tmp_path, output):
    model = pyramid(output)
    onnx.save(quantise(model, [PIXELS]), tmp_path / "a.onnx")
    wanted = ReferenceEvaluator(model).run(None, {"image": PIXELS[None]})[0][0]
    got = Network(tmp_path / "a.onnx")(PIXELS, np.copy)
    np.testing.assert_allclose(got, wanted, atol=0.04 * np.abs(wanted).max())


@pytest.mark.parametrize("groups", [1, 3])
def test_weights_that_round_to_nothing_leave_the_mean_where_it_was(tmp_path, groups):
    model = onnx.parser.parse_model(
        f"""<ir_version: 8, opset_import: ["" : 17]>
        g (uint8[1, H, W, 3] image) => (float[1, ?, ?, 3] y) {{
            planes = Transpose <perm = [0, 3, 1, 2]> (image)
            x = Cast <to = 1> (planes)
            bias = Identity (shared)
            summed = Conv <group = {groups}> (x, filters, bias)
            maps = Relu (summed)
            y = Transpose <perm = [0, 2, 3, 1]> (maps)
        }}"""
    )
    filters = np.full((3, 3 // groups, 5, 5), 0.003, "f")
    filters[:, 0, 0, 0] = 1
    for name, values in {"filters": filters, "shared": np.float32([1, 20, 40])}.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(values, name))
    pixels = PIXELS // np.uint8([1, 2, 4])
    onnx.save(quantise(model, [pixels]), tmp_path / "a.onnx")
    wanted = ReferenceEvaluator(model).run(None, {"image": pixels[None]})[0][0]
    got = Network(tmp_path / "a.onnx")(pixels, np.copy)
    np.testing.assert_allclose(got.mean(axis=(0, 1)), wanted.mean(axis=(0, 1)), atol=0.2)


def test_a_map_is_enlarged_in_eight_bits():
    graph = quantise(pyramid("float[1, ?, ?, 4]"), [PIXELS]).SerializeToString()
    settings = {"INFERENCE_PRECISION_HINT": "f32"}
    compiled = core().compile_model(core().read_model(graph), "CPU", settings)
    layers = [layer.get_rt_info() for layer in compiled.get_runtime_model().get_ops()]
    kinds = [(each["layerType"].value, each["outputPrecisions"].value) for each in layers]
    assert ("Interpolate", "u8") in kinds


def test_only_a_layer_whose_maps_are_the_result_is_left_in_float32():
    def unrounded(output):
        nodes = quantise(pyramid(output), [PIXELS]).graph.node
        rounded = {node.output[0] for node in nodes if node.op_type == "DequantizeLinear"}
        return [n.output[0] for n in nodes if n.op_type == "Conv" and set(n.input[:2]) - rounded]

    assert [unrounded(output) for output in ENDINGS] == [["maps"], []]


def test_refitting_takes_out_the_shift_at_the_locations_that_are_read(tmp_path):
    model = pyramid("float[1, ?, ?, 4]")
    model.graph.node[-2].input.append("offset")
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.ones(4, "f"), "offset"))
    wanted = ReferenceEvaluator(model).run(None, {"image": PIXELS[None]})[0][0]
    least = np.percentile(wanted[..., 0], 70)
    rounded = quantise(model, [PIXELS // 2])  # Its ranges are too narrow.

    def shift():
        onnx.save(rounded, tmp_path / "a.onnx")
        errors = Network(tmp_path / "a.onnx")(PIXELS, np.copy) - wanted
        return np.abs(errors[wanted[..., 0] > least].mean(axis=0)).max()

    before = shift()
    refit_last_layer(rounded, model, [PIXELS], lambda maps: maps[..., 0] > least)
    assert shift() < before / 10
