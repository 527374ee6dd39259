"""The contenders, and running each in a process of its own."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fen_lasnet_d2.zoo.folder import shipped_models

DEFAULT, PEER = "words", "RapidOCR, OpenVINO"
MODELS = sorted(shipped_models(), key=lambda name: name != DEFAULT)
OURS = {name: {"model": name} for name in MODELS}
FLOAT = {f"{DEFAULT}, float32": {"model": DEFAULT, "precision": "float32"}}
PEERS = {PEER: {"engine": "OPENVINO"}, "RapidOCR, ONNX Runtime": {"engine": "ONNXRUNTIME"}}
CONTENDERS = OURS | FLOAT | PEERS


def isolate(scratch: Path) -> None:
    """Leave the user's cache out of it, and give everyone bytecode, as `pip install` does."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PYTHONPYCACHEPREFIX"] = str(scratch / "bytecode")
    os.environ["XDG_CACHE_HOME"] = str(scratch / "cache")


def time_calls(name: str, files: Sequence[Path], **environment: Path) -> dict[str, Any]:
    """`times` in ms for each file, `start` in seconds to the first result, and `peak` in MiB."""
    _rehearse(name, files[0])
    run = _work({"contender": CONTENDERS[name], "files": files}, environment)
    return run | {"start": run["first_result"] - run["launched"]}


def watch_detect(model: str, inputs: Sequence[Path], sample: Path) -> dict[str, Any]:
    """`seconds` for all of `fen-lasnet detect`, and `peaks` in MiB after each image."""
    # Two inputs make it load the model as it does for many.
    _work({"arguments": ["detect", "--model", model, sample, sample]}, {})
    run = _work({"arguments": ["detect", "--model", model, *inputs]}, {})
    return run | {"seconds": time.time() - run["launched"]}


def time_command(*arguments: object) -> float:
    """Seconds for one call of `fen-lasnet`."""
    started = time.perf_counter()
    subprocess.check_output([sys.executable, "-m", "fen_lasnet_d2", *map(str, arguments)])
    return time.perf_counter() - started


_rehearsed: set[str] = set()


def _rehearse(name: str, file: Path) -> None:
    """One untimed run fills the caches: the system's, Python's and ours."""
    if name not in _rehearsed:
        _rehearsed.add(name)
        _work({"contender": CONTENDERS[name], "files": [file]}, {})


def _work(job: dict[str, Any], environment: dict[str, Path]) -> dict[str, Any]:
    # -P keeps this folder's modules from hiding any that a contender imports.
    call = [sys.executable, "-P", Path(__file__).with_name("worker.py")]
    text, launched = json.dumps(job, default=str), time.time()
    output = subprocess.check_output(call, input=text, text=True, env=os.environ | environment)
    return json.loads(output) | {"launched": launched}
