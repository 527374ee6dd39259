"""Running an ONNX graph on the CPU with OpenVINO."""

import importlib
import sys
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

import numpy as np

from ..errors import InputError
from ..geometry.boxes import Array
from ..images import Pixels

T = TypeVar("T")

_CONVERTER = "openvino.tools.ovc"
_SMALL_VIEW = 200_000
_FIRST_USE_LOCK = threading.Lock()


def import_openvino() -> Any:
    """OpenVINO without its model converter, which reports to Intel when it is imported."""
    with _FIRST_USE_LOCK:
        if "openvino" not in sys.modules:
            sys.modules[_CONVERTER] = None  # type: ignore[assignment]
            try:
                importlib.import_module("openvino").__dict__.setdefault("convert_model", _convert)
            finally:
                del sys.modules[_CONVERTER]
        return importlib.import_module("openvino")


def _convert(*arguments: Any, **options: Any) -> Any:
    """A host program that calls `openvino.convert_model` still gets it."""
    return importlib.import_module(_CONVERTER).convert_model(*arguments, **options)


@cache
def core() -> Any:
    return import_openvino().Core()


class Network:
    """A compiled graph. Any number of threads may call it at once."""

    def __init__(self, graph: Path, threads: int = 0, streams: int = 1) -> None:
        """
        Args:
            threads: how many cores to use; 0 for all.
            streams: how many calls share those cores side by side.
        """
        settings = {
            "INFERENCE_PRECISION_HINT": "f32",
            "INFERENCE_NUM_THREADS": threads,
            "NUM_STREAMS": str(streams),
            "ENABLE_CPU_PINNING": False,
        }
        try:
            compiled = core().compile_model(str(graph), "CPU", settings)
        except RuntimeError as error:
            cause = str(error).strip().splitlines()[-1]
            raise InputError(f"cannot be loaded: {cause}", graph) from error
        # A change of size costs milliseconds, and a thumbnail follows each photo, so small views
        # get a copy of their own. Copying is several times faster than compiling.
        copies = compiled, core().import_model(compiled.export_model(), "CPU", settings)
        self._copies = [(copy, SimpleQueue[Any]()) for copy in copies]
        # The bindings deadlock if two threads make their first call at once, so it is made here.
        with _FIRST_USE_LOCK:
            self(np.zeros((32, 32, 3), np.uint8), np.copy)

    def __call__(self, pixels: Pixels, read: Callable[[Array], T]) -> T:
        """What `read` makes of one (height, width, 3) image's maps, which it must not keep."""
        compiled, idle = self._copies[pixels.size < 3 * _SMALL_VIEW]
        try:
            request = idle.get_nowait()
        except Empty:
            request = compiled.create_infer_request()
        result = read(request.infer(pixels[None], share_inputs=True, share_outputs=True)[0][0])
        idle.put(request)
        return result
