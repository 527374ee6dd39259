"""From a labelled set to a model folder, in a given time."""

import contextlib
import os
import time
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from detectron2.config import CfgNode
from detectron2.engine import HookBase

from ..config.files import get_config
from ..data.catalog import register_source
from ..errors import InputError
from ..export.folder import CALIBRATION_IMAGES, export_model, write_settings
from ..formats.annotations import LabelledImage, LabelledSet
from ..formats.splits import evenly, split_part
from ..geometry.boxes import enclosing_boxes
from ..images import Picture
from ..inference.detector import TextDetector
from ..inference.search import MAX_LONG_SIDE, Search
from ..modeling.weights import PREFIX
from ..scoring.analysis import sweep
from ..scoring.protocols import matcher
from ..zoo.folder import CONFIG, locate, shipped_models
from .hooks import TimedSchedule, TimeIsUp
from .trainer import TextTrainer

_BEST_HEIGHT = 22
_THRESHOLDS = [hundredths / 100 for hundredths in range(52, 96, 2)]
# These bound the time that scoring takes, whatever the size of the set.
_MOST_VALIDATION_IMAGES = 60
_MOST_VALIDATION_PIXELS = 200_000_000
_EXPORT_SECONDS = 10
_LEAST_TRAINING_SECONDS = 3


class FineTuning:
    def __init__(
        self, model: str, source: Path, images: Path | None, labelled: LabelledSet
    ) -> None:
        usable = [image for image in labelled.images if image.path]
        if len(usable) < 2:
            raise InputError(
                f"training needs two or more labelled images, not {len(usable)}", source
            )
        self.model = model
        self.training, held_out = split_part(usable, "train"), split_part(usable, "val")
        for part, name in ((self.training, "training"), (held_out, "held-out")):
            if all(region.ignore for image in part for region in image.regions):
                raise InputError(
                    f"no text in the {name} images: every box is don't-care (###)", source
                )

        usual_side, self.long_side = _usual_and_best_side(self.training)
        affordable = _MOST_VALIDATION_PIXELS // max(self.long_side, usual_side) ** 2
        count = int(np.clip(affordable, 2, _MOST_VALIDATION_IMAGES))
        self.validation = _decodable(evenly(held_out, count))
        self.calibration = _decodable(evenly(self.training, CALIBRATION_IMAGES))
        if not self.validation:
            raise InputError("no held-out image can be read", source)
        self.cfg = _configure(model, usual_side, self.long_side)
        own = self.cfg.DATASETS.SOURCE
        own.PATH, own.FORMAT = os.path.abspath(source), labelled.format
        own.IMAGES = os.path.abspath(images) if images else ""
        register_source(self.cfg)

    def run(self, folder: Path, deadline: float) -> tuple[float, float, Search]:
        """Returns the H-mean before and after, and the settings chosen."""
        detector = TextDetector(self.model)
        started = time.monotonic()
        (before,) = self._score(detector, detector.search, [detector.search.threshold])
        sides = [0, *(min(round(self.long_side * f), MAX_LONG_SIDE) for f in (0.8, 1, 1.25))]
        closing = _EXPORT_SECONDS + (time.monotonic() - started) * len(sides)
        model = self._train(deadline - closing)

        export_model(
            model, self.cfg, folder, [image.path for image in self.calibration if image.path]
        )
        detector = TextDetector(folder)
        tried = []
        for side in sides:
            search = replace(detector.search, long_side=side, short_sides=())
            hmeans = self._score(detector, search, _THRESHOLDS)
            # A lone peak is luck, so each threshold is judged with its neighbours.
            steady = np.convolve(np.pad(hmeans, 1, "edge"), (0.25, 0.5, 0.25), "valid")
            best = int(np.median(np.flatnonzero(steady == steady.max())))
            tried.append((hmeans[best], replace(search, threshold=_THRESHOLDS[best])))
        after, model.search = max(tried, key=lambda pair: pair[0])
        self.cfg.TEST.TEXT.THRESHOLD = model.search.threshold
        self.cfg.TEST.TEXT.LONG_SIDE = model.search.long_side
        self.cfg.TEST.TEXT.SHORT_SIDES, self.cfg.INPUT.MIN_SIZE_TEST = (), 0
        write_settings(model, self.cfg, folder)
        return before, after, model.search

    def _train(self, deadline: float) -> Any:
        class Trainer(TextTrainer):
            def build_hooks(self) -> list[HookBase]:
                return []

        solver = self.cfg.SOLVER
        trainer = Trainer(self.cfg)
        trainer.resume_or_load(resume=False)
        deadline = max(deadline, time.monotonic() + _LEAST_TRAINING_SECONDS)
        trainer.register_hooks([TimedSchedule(deadline, solver.BASE_LR, solver.WARMUP_ITERS)])
        with contextlib.suppress(TimeIsUp):
            trainer.train()
        solver.MAX_ITER = trainer.iter + 1
        return trainer.model

    def _score(
        self, detector: TextDetector, search: Search, thresholds: list[float]
    ) -> list[float]:
        detector.search = replace(search, threshold=min(thresholds))
        found = [each.to_labels().regions for each in detector([i.path for i in self.validation])]
        truths = [image.regions for image in self.validation]
        return [tally.hmean for tally in sweep(truths, found, matcher("iou"), thresholds)]


def _decodable(images: list[LabelledImage]) -> list[LabelledImage]:
    whole = []
    for image in images:
        try:
            Picture(image.path or "").resized((1, 1))
            whole.append(image)
        except InputError as error:
            warnings.warn(f"skipped {error}", stacklevel=1)
    return whole


def _usual_and_best_side(images: list[LabelledImage]) -> tuple[int, int]:
    """The images' usual long side, and the one at which their smaller text suits the network."""
    sides, best = [], []
    for image in evenly(images, 500):
        sides.append(max(image.known_size()))
        boxes = enclosing_boxes([region.polygon for region in image.regions if not region.ignore])
        best += (sides[-1] * _BEST_HEIGHT / np.maximum(boxes[:, 2:4].min(axis=1), 1)).tolist()
    usual = int(np.median(sides))
    wanted = np.percentile(best, 60) if best else usual
    return usual, int(np.clip(wanted, min(usual, 640), min(2.5 * usual, max(usual, 2560))))


def _configure(model: str, usual_side: int, long_side: int) -> CfgNode:
    cfg = get_config(locate(model) / CONFIG)
    cfg.MODEL.WEIGHTS = PREFIX + (model if model in shipped_models() else str(locate(model)))
    cfg.DATASETS.TRAIN, cfg.DATASETS.TRAIN_SHARES = ("source_train",), ()
    cfg.DATASETS.TEST, cfg.TEST.EVAL_PERIOD = ("source_val",), 0
    cfg.INPUT.MAX_SIZE_TRAIN = round(1.3 * long_side)
    zoom = long_side / min(usual_side, cfg.INPUT.MAX_SIZE_TRAIN)
    crop = cfg.INPUT.TEXT_CROP
    crop.SCALES, crop.SCALE_SAMPLING = (round(0.7 * zoom, 3), round(1.4 * zoom, 3)), "range"
    crop.SIZE = min(crop.SIZE, long_side)
    crop.TURN, crop.ANY_TURN_SHARE, crop.COLOUR_SHARE = 5.0, 0.03, 0.5
    cfg.MODEL.FROZEN_STATISTICS = True  # A batch is too small for its own.
    cfg.DATALOADER.CACHE_GIB = 2.0
    cfg.DATALOADER.NUM_WORKERS = 0 if cfg.MODEL.DEVICE == "cpu" else 4
    solver = cfg.SOLVER
    solver.OPTIMIZER, solver.LR_SCHEDULER_NAME = "Muon", "WarmupLinearLR"
    solver.BASE_LR, solver.WARMUP_ITERS, solver.IMS_PER_BATCH = 0.0005, 20, 4
    solver.COMPILE, solver.AVERAGE_DECAY = "", 0.0
    solver.MAX_ITER = 10**9  # The clock ends the run, and the steps that it allowed are noted then.
    return cfg
