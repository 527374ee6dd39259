"""The process that is timed. It imports nothing that its contender would not.

Takes a job as JSON on standard input, and prints what it measured.
"""

import io
import json
import os
import resource
import sys
import time
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Any

# What went through our network, for each file.
_pixels: list[int] = []


def peak_mib() -> float:
    # On Linux, `ru_maxrss` starts from the parent's.
    with suppress(OSError), open("/proc/self/status") as file:
        return next(int(line.split()[1]) for line in file if line.startswith("VmHWM")) / 2**10
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def load_ours(**options: Any) -> Callable[[str], object]:
    from fen_lasnet_d2 import TextDetector
    from fen_lasnet_d2.inference.runtime import Network

    def counting(network: Network, pixels: Any, read: Any) -> Any:
        _pixels[-1] += pixels.shape[0] * pixels.shape[1]
        return run(network, pixels, read)

    run, Network.__call__ = Network.__call__, counting
    return TextDetector(**options)


def load_peer(engine: str) -> Callable[[str], object]:
    # Both runtimes report usage unless they are stopped before they are imported.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    sys.modules["openvino.tools.ovc"] = None
    import rapidocr

    model = Path(rapidocr.__file__).with_name("models") / "PP-OCRv6_det_small.onnx"
    return rapidocr.RapidOCR(
        params={
            "Global.use_cls": False,
            "Global.use_rec": False,
            "Global.log_level": "critical",
            "Det.engine_type": rapidocr.EngineType[engine],
            "Det.model_path": str(model),
        }
    )


def time_calls(contender: dict[str, str], files: list[str]) -> dict[str, Any]:
    detect = (load_peer if "engine" in contender else load_ours)(**contender)
    times, first_result = [], 0.0
    for file in files:
        _pixels.append(0)
        started = time.perf_counter()
        detect(file)
        times.append(1000 * (time.perf_counter() - started))
        first_result = first_result or time.time()
    return {"times": times, "pixels": _pixels, "first_result": first_result, "peak": peak_mib()}


def watch_command(arguments: list[str]) -> dict[str, Any]:
    """The peak memory at each line that `fen-lasnet` writes."""
    from fen_lasnet_d2.cli.main import main

    peaks = []

    class Watcher(io.TextIOBase):
        def write(self, text: str) -> int:
            peaks.extend(peak_mib() for _ in range(text.count("\n")))
            return len(text)

    with redirect_stdout(Watcher()):
        status = main(arguments)
    if status:
        sys.exit(status)
    return {"peaks": peaks}


if __name__ == "__main__":
    job = json.load(sys.stdin)
    print(json.dumps(watch_command(**job) if "arguments" in job else time_calls(**job)))
