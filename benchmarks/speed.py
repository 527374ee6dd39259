"""Time detection beside RapidOCR's detector, from file to boxes, with both on default settings.

    pip install rapidocr==3.10.0 onnxruntime
    python benchmarks/speed.py FOLDER_OF_IMAGES

Each contender has its own process. They take turns, so a busy spell slows all of them.
"""

import argparse
import json
import os
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

OURS, PEER = "fen-lasnet", "RapidOCR, OpenVINO"
CONTENDERS = (OURS, "fen-lasnet, float32", PEER, "RapidOCR, ONNX Runtime")
WARM_UP = 3


def load(name: str) -> Callable[[str], object]:
    if name.startswith(OURS):
        from fen_lasnet_d2 import TextDetector

        return TextDetector(precision="auto" if name == OURS else "float32")
    # Both runtimes report usage unless they are stopped before they are imported.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    sys.modules["openvino.tools.ovc"] = None
    import rapidocr

    engine = rapidocr.EngineType.OPENVINO if name == PEER else rapidocr.EngineType.ONNXRUNTIME
    model = Path(rapidocr.__file__).with_name("models") / "PP-OCRv6_det_small.onnx"
    return rapidocr.RapidOCR(
        params={
            "Global.use_cls": False,
            "Global.use_rec": False,
            "Global.log_level": "critical",
            "Det.engine_type": engine,
            "Det.model_path": str(model),
        }
    )


def work(name: str, files: list[str]) -> None:
    detect, times, first_result = load(name), [], 0.0
    for file in files[:1] * WARM_UP + files:
        started = time.perf_counter()
        detect(file)
        times.append(time.perf_counter() - started)
        first_result = first_result or time.time()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(json.dumps({"times": times[WARM_UP:], "first_result": first_result, "peak": peak}))


def compare(folder: Path, count: int, rounds: int) -> None:
    files = sorted(str(path) for path in folder.iterdir() if path.suffix.lower() == ".jpg")
    runs = {name: [] for name in CONTENDERS}
    for _ in range(rounds):
        for name in CONTENDERS:
            started = time.time()
            call = [sys.executable, __file__, "--work", name, *files[:count]]
            run = json.loads(subprocess.check_output(call))
            runs[name].append(run | {"cold": run["first_result"] - started})

    means = {name: statistics.mean(t for run in runs[name] for t in run["times"]) for name in runs}
    print("| Detector | ms an image | Speed | Cold start, s | Peak MiB |\n|---|---|---|---|---|")
    for name, own in runs.items():
        cold = statistics.median(run["cold"] for run in own)
        peak = max(run["peak"] for run in own) / (2**20 if sys.platform == "darwin" else 2**10)
        speed = means[PEER] / means[name]
        print(f"| {name} | {1000 * means[name]:.1f} | {speed:.1f}x | {cold:.2f} | {peak:.0f} |")

    started = time.perf_counter()
    call = [sys.executable, "-m", "fen_lasnet_d2", "detect", str(folder)]
    done = subprocess.check_output(call).count(b"\n")
    each = 1000 * (time.perf_counter() - started) / done
    print(f"\n`fen-lasnet detect` on all {done}, start-up included: {each:.1f} ms an image")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--work"]:
        work(sys.argv[2], sys.argv[3:])
    else:
        parser = argparse.ArgumentParser(description=__doc__)
        parser.add_argument("folder", type=Path)
        parser.add_argument("--count", type=int, default=50, help="images in each round")
        parser.add_argument("--rounds", type=int, default=3)
        compare(**vars(parser.parse_args()))
