import pickle
import textwrap
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from helpers import hmean, matches, python, sign

from fen_lasnet_d2 import InputError, TextDetector
from fen_lasnet_d2.synthetic.scenes import generate


def test_every_kind_of_input_gives_the_words_in_order(tmp_path, detector):
    image, quads = sign()
    path = tmp_path / "a.png"
    image.save(path)
    array = np.asarray(image)
    results = detector([path, str(path), path.read_bytes(), image, array, array / 255])
    assert matches(quads, results[0].quads, 0.7).tolist() == list(range(len(results[0])))
    assert all(np.array_equal(each.quads, results[0].quads) for each in results)
    assert detector([]) == []


def test_threshold_and_long_side(detector):
    pixels = generate(1, "signs").pixels
    middle = float(np.median(detector(pixels).scores))
    assert len(TextDetector(threshold=middle)(pixels)) == (detector(pixels).scores >= middle).sum()
    image, quads = sign()
    assert hmean(quads, TextDetector(long_side=320)(image).quads) == 1
    assert len(TextDetector(long_side=32)(image)) == 0
    assert hmean(quads, TextDetector(short_sides=[20, 300, 500])(image).quads) == 1


@pytest.mark.parametrize(
    "device",
    [
        "torch",
        pytest.param(
            "cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
        ),
    ],
)
def test_pytorch_and_both_graphs_agree(detector, device):
    image, _ = sign()
    wanted = TextDetector(precision="float32")(image).quads
    np.testing.assert_allclose(
        TextDetector(device=device, precision="float32")(image).quads, wanted, atol=0.5
    )
    assert hmean(wanted, detector(image).quads, 0.85) == 1


def test_threads_and_pickles_give_the_same_results(detector):
    scenes = [generate(i, "plain", (300 + 40 * i, 300)).pixels for i in range(6)] * 4
    wanted = [detector(scene).quads for scene in scenes[:6]] * 4
    for each in (detector, pickle.loads(pickle.dumps(TextDetector(threads=1)))):
        with ThreadPoolExecutor(6) as pool:
            for found, quads in zip(pool.map(each, scenes), wanted, strict=True):
                np.testing.assert_allclose(found.quads, quads, atol=1e-3)


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_worker_processes_after_the_parent_has_used_it(tmp_path, method):
    image, quads = sign()
    image.save(tmp_path / "a.png")
    script = f"""
        import multiprocessing
        from fen_lasnet_d2 import TextDetector

        detector = TextDetector()
        def inherited(path):
            return detector(path)

        if __name__ == "__main__":
            detector("a.png")
            with multiprocessing.get_context("{method}").Pool(2) as pool:
                for work in (detector, inherited):
                    print(*map(len, pool.map_async(work, ["a.png"] * 2).get(60)))
    """
    (tmp_path / "job.py").write_text(textwrap.dedent(script))
    run = python("job.py", cwd=tmp_path)
    assert run.stdout.split() == [str(len(quads))] * 4, run.stderr


def test_detection_imports_no_pytorch_reports_to_no_one_and_leaves_logging_alone(tmp_path):
    sign()[0].save(tmp_path / "a.png")
    # The mock stands in for the real telemetry package, so nothing can be sent even on failure.
    script = """
        import logging, sys
        from unittest.mock import MagicMock
        mock = MagicMock()
        sys.modules["openvino_telemetry"] = sys.modules["openvino_telemetry.backend"] = mock
        from fen_lasnet_d2 import TextDetector

        assert len(TextDetector()("a.png"))
        assert not mock.mock_calls
        assert not {"torch", "detectron2", "onnx"} & sys.modules.keys()
        assert not logging.root.handlers and logging.root.level == logging.WARNING
        import openvino.tools.ovc
        assert mock.mock_calls
    """
    run = python("-c", textwrap.dedent(script), cwd=tmp_path)
    assert (run.returncode, run.stdout, run.stderr) == (0, "", "")


@pytest.mark.parametrize(
    "options",
    [
        {"model": "wrods"},
        {"threshold": 80},
        {"long_side": 10**6},
        {"device": "tpu"},
        {"threads": -1},
    ],
)
def test_wrong_settings_are_refused(options):
    with pytest.raises(InputError):
        TextDetector(**options)
