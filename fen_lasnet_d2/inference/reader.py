"""Reading detected text, with the recogniser that comes in the RapidOCR package."""

import threading
from collections.abc import Sequence
from functools import cached_property
from importlib.util import find_spec
from typing import Any

from ..detections import Detections
from ..errors import InputError
from ..images import Pixels
from ..rapid import DirectionClassifier, Recogniser

# In text heights. The recogniser was trained on looser boxes than ours.
CROP_MARGIN = 0.2
_SURE, _LEGIBLE = 0.8, 0.5
_WIDTH_STEP = 32


class _WordRecogniser(Recogniser):
    def _run(self, images: Sequence[Pixels], width: int) -> Any:
        """Padding each word to the length of a line would double the time."""
        widest = max(image.shape[1] for image in images)
        return super()._run(images, (widest // _WIDTH_STEP + 1) * _WIDTH_STEP)


class TextReader:
    """Any number of threads may call it. They take turns, since one batch fills the cores."""

    def __init__(self, threads: int = 0) -> None:
        require_rapidocr()
        self._threads, self._lock = threads, threading.Lock()
        self._recognise = _WordRecogniser(threads)

    def __call__(self, found: Detections) -> list[str]:
        """What each detection says, or "" where nothing is legible."""
        return self.read_crops(found.crops(CROP_MARGIN) if len(found) else [], found.directed)

    def read_crops(self, crops: Sequence[Pixels], are_upright: bool = True) -> list[str]:
        """Unless they are known to be upright, doubtful crops are also tried upside down."""
        with self._lock:
            readings = self._recognise(crops)
            doubtful = [
                n
                for n, crop in enumerate(() if are_upright else crops)
                if readings[n].confidence < _SURE or self._upside_down([crop])[0] > 0.5
            ]
            turned = self._recognise([crops[n][::-1, ::-1].copy() for n in doubtful])
        for n, reading in zip(doubtful, turned, strict=True):
            if reading.confidence > max(readings[n].confidence, _SURE):
                readings[n] = reading
        return [text if confidence >= _LEGIBLE else "" for text, confidence in readings]

    @cached_property
    def _upside_down(self) -> DirectionClassifier:
        return DirectionClassifier(self._threads)


def require_rapidocr() -> None:
    if not find_spec("rapidocr"):
        raise InputError("reading text needs RapidOCR: run `pip install '.[read]'` in a checkout")
