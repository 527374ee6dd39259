"""Detectron2's `DefaultTrainer`, set up for text."""

import logging
import math
import time
import warnings
import weakref
from collections.abc import Iterator
from typing import Any

import torch
from detectron2.config import CfgNode
from detectron2.data import build_detection_test_loader
from detectron2.engine import DefaultTrainer, TrainerBase, create_ddp_model
from detectron2.modeling import build_model
from detectron2.utils import comm
from torch import nn

from ..data.catalog import load_records
from ..data.loader import build_text_train_loader
from ..data.mapper import TextMapper
from .checkpoints import TextCheckpointer
from .evaluator import TextEvaluator
from .hooks import SaveOnTermination
from .precision import has_bfloat16, keep_freed_memory
from .solver import build_optimizer, build_scheduler

_LOG = logging.getLogger(__name__)


class TextTrainer(DefaultTrainer):
    """Adds bfloat16 on CPU and GPU, our data and evaluator, and runs that resume exactly."""

    # `DefaultTrainer` forwards these to an inner trainer, which this class does without.
    model: Any = None
    optimizer: Any = None
    data_loader: Any = None

    def __init__(self, cfg: CfgNode) -> None:
        TrainerBase.__init__(self)
        keep_freed_memory()
        self.cfg, self.max_iter = cfg, cfg.SOLVER.MAX_ITER
        for name in cfg.DATASETS.TEST:
            load_records(name)  # Fail now, not at the first evaluation.
        self.device = torch.device(cfg.MODEL.DEVICE)
        model = self.build_model(cfg)
        self.optimizer = self.build_optimizer(cfg, model)
        self.scheduler = self.build_lr_scheduler(cfg, self.optimizer)
        # The strides differ only along axes of length one.
        warnings.filterwarnings("ignore", "Grad strides do not match bucket view strides")
        placement = {"device_ids": None} if self.device.type == "cpu" else {}
        self.model = create_ddp_model(model, broadcast_buffers=False, **placement)
        self.checkpointer = TextCheckpointer(
            self.model, cfg.OUTPUT_DIR, trainer=weakref.proxy(self)
        )
        self._batches: Iterator[list[dict[str, Any]]] | None = None
        self.register_hooks(self.build_hooks())

    @classmethod
    def build_model(cls, cfg: CfgNode) -> nn.Module:
        model: nn.Module = build_model(cfg)
        _LOG.info(
            "%s has %d parameters", type(model).__name__, sum(map(torch.numel, model.parameters()))
        )
        return model

    build_optimizer = staticmethod(build_optimizer)
    build_lr_scheduler = staticmethod(build_scheduler)
    build_train_loader = staticmethod(build_text_train_loader)

    @classmethod
    def build_test_loader(cls, cfg: CfgNode, dataset_name: str) -> Any:
        return build_detection_test_loader(
            load_records(dataset_name),
            mapper=TextMapper(cfg, is_train=False),
            num_workers=cfg.DATALOADER.NUM_WORKERS,
        )

    @classmethod
    def build_evaluator(cls, cfg: CfgNode, dataset_name: str) -> TextEvaluator:
        return TextEvaluator(dataset_name)

    def build_hooks(self) -> list[Any]:
        return [*super().build_hooks(), SaveOnTermination()]

    def run_step(self) -> None:
        if self._batches is None:
            self._batches = iter(self.build_train_loader(self.cfg, self.iter))
        started = time.perf_counter()
        batch = next(self._batches)
        data_time = time.perf_counter() - started

        if self.cfg.SEED >= 0:  # FEN samples boxes at random, and a resumed run must do the same.
            torch.manual_seed(hash((self.cfg.SEED, self.iter, comm.get_rank())))
        mixed = self.cfg.SOLVER.AMP.ENABLED and has_bfloat16(self.device)
        with torch.autocast(self.device.type, torch.bfloat16, enabled=mixed):
            losses = self.model(batch)
        self.optimizer.zero_grad()
        stacked = torch.stack(list(losses.values()))
        stacked.sum().backward()
        values = dict(zip(losses, stacked.tolist(), strict=True))
        if not math.isfinite(total := sum(values.values())):
            names = ", ".join(each["file_name"] for each in batch)
            raise FloatingPointError(f"the losses are {values} at step {self.iter}, on {names}")
        self.optimizer.step()
        self.storage.put_scalars(total_loss=total, data_time=data_time, **values)

    def state_dict(self) -> dict[str, Any]:
        return {**TrainerBase.state_dict(self), "optimizer": self.optimizer.state_dict()}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        TrainerBase.load_state_dict(self, state_dict)
        self.optimizer.load_state_dict(state_dict["optimizer"])
