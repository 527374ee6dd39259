"""From a labelled set to a model folder, in a given time."""

import contextlib
import os
import shutil
import time
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from detectron2.config import CfgNode
from detectron2.engine import HookBase

from ..config.classes import with_classes
from ..config.files import get_config
from ..data.catalog import register_source
from ..errors import InputError
from ..export.folder import CALIBRATION_IMAGES, export_model, write_settings
from ..formats.annotations import LabelledImage, LabelledSet
from ..formats.splits import evenly, split_part
from ..geometry.boxes import enclosing_boxes
from ..images import Picture
from ..inference.detector import TextDetector
from ..modeling.weights import SCHEME
from ..zoo.folder import CONFIG, copy_model, locate, shipped_models
from ..zoo.settings import SearchSettings
from .evidence import Comparison, compare
from .held_out import SIZES_TRIED, HeldOut, source_of
from .timed_run import TimedRun, TimeIsUp
from .trainer import TextTrainer

_BEST_HEIGHT = 22
# These bound the time that scoring takes, whatever the size of the set.
_MOST_VALIDATION_IMAGES = 60
_MOST_VALIDATION_PIXELS = 200_000_000
_EXPORT_SECONDS = 10
_LEAST_TRAINING_SECONDS = 3
# With more, a model forgets what it knew, and learns a few pictures by heart.
_MOST_STEPS_FOR_AN_IMAGE = 50
# The chance of a gain from which the tuned model replaces the one that it started from.
_LIKELY = 0.8


class Result(NamedTuple):
    comparison: Comparison
    is_tuned: bool  # Otherwise the folder holds the starting model.
    search: SearchSettings
    settings_changed: bool
    signal: int  # the one that cut the training short, or 0


class FineTuning:
    def __init__(
        self,
        model: str,
        source: Path,
        images: Path | None,
        labelled: LabelledSet,
        classes: Sequence[str] = (),
    ) -> None:
        """`classes` are as `MODEL.CLASSES`."""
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
        cfg = _configure(model, usual_side, self.long_side)
        cfg.MODEL.CLASSES, own = list(classes), cfg.DATASETS.SOURCE
        own.PATH, own.FORMAT = os.path.abspath(source), labelled.format
        own.IMAGES = os.path.abspath(images) if images else ""
        register_source(cfg)
        self.cfg = with_classes(cfg)

    def run(self, folder: Path, checkpoints: Path, deadline: float) -> Result:
        """Write the better model to `folder`. Training goes on from any of the `checkpoints`."""
        held_out, start = HeldOut(self.validation, self.cfg.MODEL.CLASSES), TextDetector(self.model)
        started = time.monotonic()
        before = held_out.outcomes(start)
        closing = _EXPORT_SECONDS + (time.monotonic() - started) * SIZES_TRIED
        model, signal = self._train(checkpoints, deadline - closing)

        export_model(model, self.cfg, folder, list(map(source_of, self.calibration)))
        tuned = TextDetector(folder)
        after = held_out.outcomes(tuned)
        if not signal:
            after = held_out.tune(tuned, after, self.long_side)
        comparison = compare(before, after)
        has_new_classes = model.decoder.class_channels and model.classes != start.decoder.classes
        is_tuned = bool(has_new_classes or comparison.chance_of_gain >= _LIKELY)
        if is_tuned:
            model.search = tuned.search
            write_settings(model, self.cfg, folder)
        else:
            shutil.rmtree(folder)
            copy_model(start.folder, folder)
        search = (tuned if is_tuned else start).search
        return Result(comparison, is_tuned, search, search != start.search, signal)

    def _train(self, checkpoints: Path, deadline: float) -> tuple[Any, int]:
        class Trainer(TextTrainer):
            def build_hooks(self) -> list[HookBase]:
                return []

        cfg = self.cfg.clone()
        cfg.OUTPUT_DIR = str(checkpoints)
        trainer = Trainer(cfg)
        seconds = max(deadline - time.monotonic(), _LEAST_TRAINING_SECONDS)
        clock = TimedRun(seconds, _MOST_STEPS_FOR_AN_IMAGE * len(self.training))
        trainer.register_hooks([clock])
        trainer.resume_or_load(resume=True)
        with contextlib.suppress(TimeIsUp):
            trainer.train()
        self.cfg.SOLVER.MAX_ITER = trainer.iter + 1
        return trainer.model, clock.received


def _decodable(images: list[LabelledImage]) -> list[LabelledImage]:
    whole = []
    for image in images:
        try:
            Picture(source_of(image)).resized((1, 1))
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
    cfg.MODEL.WEIGHTS = f"{SCHEME}//{model}" if model in shipped_models() else str(locate(model))
    cfg.DATASETS.TRAIN, cfg.DATASETS.TRAIN_SHARES = ("source_train",), ()
    cfg.DATASETS.TEST, cfg.TEST.EVAL_PERIOD = ("source_val",), 0
    cfg.INPUT.MAX_SIZE_TRAIN = round(1.3 * long_side)
    zoom = long_side / min(usual_side, cfg.INPUT.MAX_SIZE_TRAIN)
    crop = cfg.INPUT.TEXT_CROP
    crop.SCALES, crop.SCALE_SAMPLING = (round(0.7 * zoom, 3), round(1.4 * zoom, 3)), "range"
    crop.SIZE = min(crop.SIZE, long_side)
    crop.TURN, crop.ANY_TURN_SHARE, crop.COLOUR_SHARE = 5.0, 0.03, 0.5
    crop.PICTURES, crop.CLOSE_SHARE, crop.SLANT = 1, 0.0, 0.0
    cfg.MODEL.FROZEN_STATISTICS = True  # A batch is too small for its own.
    cfg.DATALOADER.CACHE_GIB = 2.0
    cfg.DATALOADER.NUM_WORKERS = 0 if cfg.MODEL.DEVICE == "cpu" else 4
    solver = cfg.SOLVER
    solver.OPTIMIZER, solver.LR_SCHEDULER_NAME = "Muon", "WarmupLinearLR"
    solver.BASE_LR, solver.WARMUP_ITERS, solver.IMS_PER_BATCH = 0.0005, 20, 4
    solver.COMPILE, solver.AVERAGE_DECAY, solver.DECAY_START = "", 0.0, 0
    solver.MAX_ITER = 10**9  # The clock ends the run, and the steps that it allowed are noted then.
    return cfg
