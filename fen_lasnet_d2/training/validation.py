"""Evaluation during training: the scores, the best weights so far, and pictures."""

from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np
import torch
from detectron2.engine.hooks import EvalHook
from detectron2.evaluation import inference_context
from detectron2.evaluation.testing import flatten_results_dict
from detectron2.utils import comm

from ..data.catalog import load_records
from ..data.mapper import TextMapper
from ..files import replacing
from ..formats.splits import evenly
from ..geometry.boxes import boxes_to_quads
from ..images import Picture
from ..modeling.instances import rotated_boxes
from ..rendering import GREEN, draw_outlines
from .averaging import AveragedWeights

BEST = "model_best.pth"
_PICTURES = 4
_PICTURE_SIDE = 960


class Validation(EvalHook):
    """Keeps the weights with the best H-mean on the first test set, if it runs periodically.

    Detectron2's `BestCheckpointer` would make them the ones that a run resumes from.
    """

    def __init__(self, period: int, average: AveragedWeights | None) -> None:
        super().__init__(period, self._evaluate)
        self._weights = average.applied if average else nullcontext
        self._best = -1.0

    def before_train(self) -> None:
        self._file = Path(self.trainer.cfg.OUTPUT_DIR, BEST)
        if self.trainer.start_iter and self._file.is_file():  # It may be newer than the checkpoint.
            self._best = max(self._best, torch.load(self._file, "cpu")["hmean"])

    def state_dict(self) -> dict[str, Any]:
        return {"best_hmean": self._best}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._best = state["best_hmean"]

    def _evaluate(self) -> Any:
        trainer = self.trainer
        with self._weights():
            # `DefaultTrainer.train` checks TEST.EXPECTED_RESULTS against this.
            results = trainer._last_eval_results = trainer.test(trainer.cfg, trainer.model)
            if trainer.cfg.DATASETS.TEST and comm.is_main_process():
                self._keep_if_best(flatten_results_dict(results))
                self._draw(trainer.cfg.DATASETS.TEST[0])
        return results

    def _keep_if_best(self, figures: dict[str, float]) -> None:
        hmean = next((v for name, v in figures.items() if name.endswith("text/hmean")), -1)
        if self._period and hmean > self._best:
            self._best = float(hmean)
            weights = self.trainer.checkpointer.model.state_dict()
            with replacing(self._file) as partial:
                torch.save({"model": weights, "hmean": self._best}, partial)

    @torch.no_grad()
    def _draw(self, dataset: str) -> None:
        model = self.trainer.checkpointer.model
        for number, record in enumerate(evenly(load_records(dataset), _PICTURES)):
            inputs = TextMapper()(record)
            with inference_context(model):
                found = model([inputs])[0]["instances"]
            picture = Picture(inputs["image"].permute(1, 2, 0).numpy())
            scale = min(_PICTURE_SIDE / max(picture.size), 1)
            pixels = picture.resized(picture.scaled_size(scale)).copy()
            boxes = rotated_boxes(found.pred_boxes[found.scores > 0.5])
            draw_outlines(pixels, boxes_to_quads(boxes) * scale, GREEN)
            self.trainer.storage.put_image(f"predictions/{number}", np.moveaxis(pixels, 2, 0))
