"""The models that come inside the RapidOCR package, run on OpenVINO.

The package itself is never imported, so nothing is downloaded and no usage is reported.
"""

import math
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from .errors import InputError
from .geometry.boxes import Array
from .images import Pixels, resize
from .inference.runtime import core

_DETECTOR_STRIDE = 32
_CROP_HEIGHT = 48
_DIRECTION_WIDTH = 192
_LEAST_READING_WIDTH = 320
_MOST_READING_WIDTH = 4800
_READING_BATCH = 8


class Reading(NamedTuple):
    text: str
    confidence: float


class _Model:
    """One bundled graph. It serves one thread at a time."""

    file: str

    def __init__(self, threads: int = 0) -> None:
        """
        Args:
            threads: how many cores to use; 0 for all.
        """
        self._graph = core().read_model(_bundled(self.file))
        settings = {
            "INFERENCE_PRECISION_HINT": "f32",
            "INFERENCE_NUM_THREADS": threads,
            "ENABLE_CPU_PINNING": False,
            "CPU_RUNTIME_CACHE_CAPACITY": "256",
        }
        self._request = core().compile_model(self._graph, "CPU", settings).create_infer_request()

    def _run(self, images: Sequence[Pixels], width: int) -> Any:
        """RGB images of one height, padded on the right to this width."""
        batch = np.zeros((len(images), 3, images[0].shape[0], width), np.float32)
        for planes, image in zip(batch, images, strict=True):
            planes[..., : image.shape[1]] = image.transpose(2, 0, 1)[::-1] / np.float32(127.5) - 1
        return self._request.infer([batch])[0]


class Detector(_Model):
    file = "PP-OCRv6_det_small.onnx"

    def __call__(self, pixels: Pixels, scale: float = 1) -> Array:
        """For each RGB pixel, the probability that it is in the core of a line of text.

        Args:
            scale: by how much to enlarge the image for the network.
        """
        size = pixels.shape[1], pixels.shape[0]
        width, height = (
            max(round(side * scale / _DETECTOR_STRIDE), 1) * _DETECTOR_STRIDE for side in size
        )
        probability = self._run([resize(pixels, (width, height))], width)[0, 0]
        return np.asarray(cv2.resize(probability, size), np.float32)


class DirectionClassifier(_Model):
    file = "ch_ppocr_mobile_v2.0_cls_mobile.onnx"

    def __call__(self, crops: Sequence[Pixels]) -> Array:
        """For one or more level RGB crops, the probability that each is upside down."""
        starts = [_at_reading_height(crop)[:, :_DIRECTION_WIDTH] for crop in crops]
        return self._run(starts, _DIRECTION_WIDTH)[:, 1]


class Recogniser(_Model):
    file = "PP-OCRv6_rec_small.onnx"

    def __init__(self, threads: int = 0) -> None:
        super().__init__(threads)
        listed = self._graph.get_rt_info(["framework", "character"]).astype(str)
        self._alphabet = ["", *listed.removesuffix("\n").split("\n"), " "]

    def __call__(self, crops: Sequence[Pixels]) -> list[Reading]:
        """What each upright RGB crop of one line says."""
        images = [_at_reading_height(crop) for crop in crops]
        # Crops of like width share a batch, so that little of it is padding.
        order = sorted(range(len(images)), key=lambda index: images[index].shape[1])
        readings: dict[int, Reading] = {}
        for start in range(0, len(order), _READING_BATCH):
            chosen = order[start : start + _READING_BATCH]
            width = max(images[chosen[-1]].shape[1], _LEAST_READING_WIDTH)
            outputs = self._run([images[index] for index in chosen], width)
            readings.update(zip(chosen, map(self._decode, outputs), strict=True))
        return [readings[index] for index in range(len(images))]

    def _decode(self, steps: Array) -> Reading:
        """Greedy CTC: repeats collapse, and class 0 is the blank."""
        best = steps.argmax(axis=1)
        kept = np.flatnonzero((best != 0) & (np.diff(best, prepend=0) != 0))
        confidence = float(steps[kept, best[kept]].mean()) if len(kept) else 0.0
        return Reading("".join(self._alphabet[index] for index in best[kept]).strip(), confidence)


def _at_reading_height(crop: Pixels) -> Pixels:
    width = math.ceil(crop.shape[1] * _CROP_HEIGHT / crop.shape[0])
    return resize(crop, (min(width, _MOST_READING_WIDTH), _CROP_HEIGHT))


def _bundled(file: str) -> Path:
    package = find_spec("rapidocr")
    path = Path(package.origin).with_name("models") / file if package and package.origin else None
    if not path or not path.is_file():
        raise InputError("this needs RapidOCR's models: run `pip install 'rapidocr==3.10.*'`")
    return path
