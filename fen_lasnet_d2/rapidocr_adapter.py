"""Our detector in the place of RapidOCR's own."""

import time
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from .geometry.boxes import boxes_to_quads
from .images import Pixels
from .inference.detector import TextDetector
from .inference.reader import CROP_MARGIN, require_rapidocr
from .inference.runtime import import_openvino
from .rapid import Detector, DirectionClassifier, Recogniser


def rapidocr_with(detector: TextDetector, engine: Any = None) -> Any:
    """A `RapidOCR` that finds text with `detector`.

    Args:
        engine: your own `RapidOCR`, which is changed and returned. By default, `offline_rapidocr`.
    """
    engine = offline_rapidocr() if engine is None else engine
    engine.text_det = _DetectionStep(detector)
    return engine


def offline_rapidocr(threads: int = 0) -> Any:
    """A `RapidOCR` on OpenVINO with its bundled models, which downloads and reports nothing."""
    require_rapidocr()
    import_openvino()
    import rapidocr

    settings: dict[str, Any] = {
        "Global.log_level": "error",
        "EngineConfig.openvino.inference_num_threads": threads or -1,
    }
    for step, model in (("Det", Detector), ("Cls", DirectionClassifier), ("Rec", Recogniser)):
        settings[f"{step}.engine_type"] = rapidocr.EngineType.OPENVINO
        settings[f"{step}.model_path"] = str(Path(rapidocr.__file__).parent / "models" / model.file)
    return rapidocr.RapidOCR(params=settings)


class _DetectionStep:
    def __init__(self, detector: TextDetector) -> None:
        self._detector = detector
        # RapidOCR sets a call's `box_thresh` and `unclip_ratio` here. They are its own detector's.
        self.postprocess_op = SimpleNamespace()

    def __call__(self, bgr: Pixels) -> Any:
        from rapidocr.ch_ppocr_det import TextDetOutput

        started = time.perf_counter()
        found = self._detector(bgr[..., ::-1])
        if not len(found):
            return TextDetOutput()
        boxes = found.rotated_boxes.copy()
        boxes[:, 2:4] += 2 * CROP_MARGIN * boxes[:, 3:4]
        # RapidOCR takes a crop that is half as tall again as it is wide for a column, and turns it.
        boxes[:, 2] = np.maximum(boxes[:, 2], 0.75 * boxes[:, 3])
        quads = boxes_to_quads(boxes).astype(np.float32)
        return TextDetOutput(bgr, quads, found.scores.tolist(), time.perf_counter() - started)
