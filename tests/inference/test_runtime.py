import mmap
import os
import shutil
import sys
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import onnx
import pytest
from helpers import sign

from fen_lasnet_d2.inference import runtime
from fen_lasnet_d2.inference.runtime import Network, core
from fen_lasnet_d2.inference.tiling import pad
from fen_lasnet_d2.zoo.folder import FLOAT_GRAPH, INT8_GRAPH, WEIGHTS, locate

PIXELS = pad(np.asarray(sign()[0]))


@pytest.fixture
def compilations(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(runtime, "_compile", spy := Mock(wraps=runtime._compile))
    return spy


def write_graph(path, body, output="float[1, ?, ?, 3]"):
    head = f'<ir_version: 8, opset_import: ["" : 17]> g (uint8[1, H, W, 3] image) => ({output} y)'
    onnx.save(onnx.parser.parse_model(f"{head} {{ x = Cast <to = 1> (image) {body} }}"), path)
    return path


@pytest.mark.parametrize("graph", [FLOAT_GRAPH, INT8_GRAPH])
def test_compiled_and_cached_give_what_the_plain_graph_does(compilations, graph):
    path = locate("words") / graph
    plain = core().compile_model(str(path), "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    fresh, cached = Network(path), Network(path)
    assert compilations.call_count == 1
    for pixels in (PIXELS, PIXELS[:96, 32:160], PIXELS[::-1], PIXELS):
        maps = fresh(pixels, np.copy)
        np.testing.assert_allclose(maps, plain(pixels[None].copy())[0][0], atol=1e-3)
        np.testing.assert_array_equal(cached(pixels, np.copy), maps)


def test_an_output_that_is_not_maps_keeps_its_shape(tmp_path):
    body = "y = ReduceMax <axes = [2], keepdims = 0> (x)"
    network = Network(write_graph(tmp_path / "a.onnx", body, "float[1, ?, 3]"))
    np.testing.assert_array_equal(network(PIXELS, np.copy), PIXELS.max(axis=1))


def test_other_weights_are_not_answered_from_the_cache(compilations, tmp_path):
    folder = shutil.copytree(locate("words"), tmp_path / "model")
    before = Network(folder / FLOAT_GRAPH)(PIXELS, np.copy)
    data = (folder / WEIGHTS).read_bytes()
    (folder / WEIGHTS).write_bytes(data[:-100_000] + bytes(100_000))
    assert not np.allclose(Network(folder / FLOAT_GRAPH)(PIXELS, np.copy), before)


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_folder_of_links_loads(compilations, tmp_path, link):
    (tmp_path / "model").mkdir()
    for number, name in enumerate((FLOAT_GRAPH, WEIGHTS)):
        link(shutil.copy(locate("words") / name, tmp_path / str(number)), tmp_path / "model" / name)
    maps = Network(tmp_path / "model" / FLOAT_GRAPH)(PIXELS, np.copy)
    assert compilations.call_args.args[0].parent == tmp_path / "model"
    plain = core().compile_model(
        str(locate("words") / FLOAT_GRAPH), "CPU", {"INFERENCE_PRECISION_HINT": "f32"}
    )
    np.testing.assert_allclose(maps, plain(PIXELS[None].copy())[0][0], atol=1e-3)


def test_int8_is_fast_except_on_arm(monkeypatch):
    fast = {"x86_64": True, "AMD64": True, "aarch64": False, "ARM64": False, "armv7l": False}
    for machine, wanted in fast.items():
        monkeypatch.setattr("platform.machine", Mock(return_value=machine))
        assert runtime.has_fast_int8() == wanted


def test_the_graph_settings_processor_and_runtime_are_in_the_key(
    compilations, tmp_path, monkeypatch
):
    path = tmp_path / "a.onnx"
    for name, wanted in (("Neg", -PIXELS.astype(int)), ("Abs", PIXELS)):
        network = Network(write_graph(path, f"y = {name}(x)"))
        np.testing.assert_array_equal(network(PIXELS, np.copy), wanted)
    Network(path, threads=1)
    monkeypatch.setenv("DNNL_MAX_CPU_ISA", "ALL")
    Network(path)
    monkeypatch.setattr(runtime.import_openvino(), "__version__", "another")
    Network(path)
    assert compilations.call_count == 5


def test_threads_cannot_race_for_the_first_call(tmp_path, monkeypatch):
    network, split, alone = (
        Network(write_graph(tmp_path / "a.onnx", "y = Abs(x)")),
        runtime.cv2.split,
        [],
    )

    def spy(*arguments):
        alone.append(runtime._FIRST_USE_LOCK.locked())
        return split(*arguments)

    monkeypatch.setattr(runtime.cv2, "split", spy)
    network(PIXELS, len), network(PIXELS, len)
    assert alone == [True, False]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_kernels_for_past_sizes_are_let_go():
    network, used = Network(locate("words") / INT8_GRAPH), []
    for rows in range(8, 0, -1):
        for columns in range(10, 0, -1):
            network(np.zeros((32 * rows, 32 * columns, 3), np.uint8), len)
        used.append(int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE)
    assert used[-1] - used[2] < 40 * 2**20
