"""Running an ONNX graph on the CPU with OpenVINO."""

import importlib
import os
import platform
import shutil
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import cache, partial
from pathlib import Path
from queue import Empty, SimpleQueue
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import cv2

from ..errors import InputError
from ..files import cached_bytes, file_checksum
from ..geometry.boxes import Array
from ..images import Pixels
from ..zoo.folder import WEIGHTS

T = TypeVar("T")

_CONVERTER = "openvino.tools.ovc"
# A change of size costs 1.5 ms, so the coarse pass, under this many pixels, gets its own copy of
# the graph. A copy for each larger pass would hold a quarter more memory.
_SMALL_VIEW = 70_000
_CACHE_BYTES = 256 * 2**20
# Raise this with any change to `_compile`, so that no earlier result is taken from the cache.
_RECIPE = 1
_PROCESSOR_PROPERTIES = ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")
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


def has_fast_int8() -> bool:
    """On Arm, OpenVINO only simulates a quantised graph, in floating point."""
    return not platform.machine().lower().startswith(("arm", "aarch"))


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
            # Each input size leaves 5 MB of kernels here. The default keeps over a gigabyte.
            "CPU_RUNTIME_CACHE_CAPACITY": "400",
        }
        try:
            key = _describe(graph, settings)
            blob = cached_bytes("compiled", key, partial(_compile, graph, settings), _CACHE_BYTES)
        except (RuntimeError, OSError) as error:
            cause = getattr(error, "strerror", None) or str(error).strip().splitlines()[-1]
            raise InputError(f"cannot be loaded: {cause}", graph) from error

        self._import = partial(core().import_model, blob, "CPU", settings)
        self._copies: dict[bool, tuple[Any, SimpleQueue[Any]]] = {}
        # A call past the number of streams would only wait, holding buffers of its own.
        self._free_streams = threading.Semaphore(streams)
        self._has_run = False

    def __call__(self, pixels: Pixels, read: Callable[[Array], T]) -> T:
        """What `read` makes of one (height, width, 3) image's maps, which it must not keep."""
        with self._free_streams:
            return self._run(pixels, read)

    def _run(self, pixels: Pixels, read: Callable[[Array], T]) -> T:
        is_small = pixels.size // 3 < _SMALL_VIEW
        if is_small not in self._copies:
            self._copies.setdefault(is_small, (self._import(), SimpleQueue()))
        compiled, idle = self._copies[is_small]
        # The bindings deadlock if two threads make their first call at once.
        with nullcontext() if self._has_run else _FIRST_USE_LOCK:
            try:
                request = idle.get_nowait()
            except Empty:
                request = compiled.create_infer_request()
            planes = request.get_input_tensor()
            planes.shape = [1, 3, *pixels.shape[:2]]
            cv2.split(pixels, list(planes.data[0]))
            output = request.infer(share_outputs=True)[0][0]
            self._has_run = True
        result = read(output.transpose(1, 2, 0) if output.ndim == 3 else output)
        idle.put(request)
        return result


def _compile(graph: Path, settings: dict[str, Any]) -> bytes:
    """The graph, taking and giving planes, which cancels its own slow transposes at both ends."""
    openvino = import_openvino()
    with _without_links(graph) as plain:
        model = core().read_model(str(plain))
        steps = openvino.preprocess.PrePostProcessor(model)
        has_maps = len(model.output().partial_shape) == 4
        for end in (steps.input(), steps.output()) if has_maps else (steps.input(),):
            end.model().set_layout(openvino.Layout("NHWC"))
            end.tensor().set_layout(openvino.Layout("NCHW"))
        compiled = core().compile_model(steps.build(), "CPU", settings)
        return bytes(compiled.export_model().getvalue())


def _files_of(graph: Path) -> list[Path]:
    return [graph, *graph.parent.glob(WEIGHTS)]


@contextmanager
def _without_links(graph: Path) -> Iterator[Path]:
    """OpenVINO refuses weights behind a link, as Hugging Face's cache and Nix keep them."""
    files = _files_of(graph)
    if not any(path.is_symlink() or path.stat().st_nlink > 1 for path in files):
        yield graph
        return
    # On Windows, a file that OpenVINO still has mapped cannot be deleted.
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for path in files:
            shutil.copyfile(path, Path(folder, path.name))
        yield Path(folder, graph.name)


def _describe(graph: Path, settings: dict[str, Any]) -> str:
    """Everything that `_compile`'s result depends on."""
    facts = [_RECIPE, settings, import_openvino().__version__, _processor()]
    return repr([facts, [file_checksum(path) for path in _files_of(graph)]])


def _processor() -> list[object]:
    facts = [core().get_property("CPU", name) for name in _PROCESSOR_PROPERTIES]
    facts += map(os.environ.get, ("ONEDNN_MAX_CPU_ISA", "DNNL_MAX_CPU_ISA"))
    # Virtual machines give one name to many processors, so their instruction sets count too.
    with suppress(OSError), open("/proc/cpuinfo", "rb") as file:
        facts.append(next((row for row in file if row.startswith((b"flags", b"Features"))), None))
    return facts
