"""Detectron2's `DefaultTrainer`, set up for text."""

import logging
import time
import warnings
import weakref
from collections.abc import Iterator
from functools import partial
from typing import Any

import torch
from detectron2.config import CfgNode
from detectron2.data import build_detection_test_loader
from detectron2.engine import DefaultTrainer, TrainerBase, create_ddp_model, hooks
from detectron2.modeling import build_model
from detectron2.utils import comm
from torch import nn

from ..data.batches import Batch
from ..data.catalog import load_records
from ..data.loader import build_text_train_loader
from ..data.mapper import TextMapper
from ..memory import keep_freed_memory
from ..modeling.text_model import TextModel
from ..modeling.weights import grow_from
from ..zoo.folder import locate
from .averaging import AveragedWeights
from .checkpoints import TextCheckpointer
from .evaluator import TextEvaluator
from .hooks import SaveOnTermination
from .loss_log import LossLog
from .precision import mixed_precision
from .solver import build_optimizer, build_scheduler
from .validation import Validation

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
        if cfg.SOLVER.COMPILE and isinstance(model, TextModel):
            model.compile_for_training(cfg.SOLVER.COMPILE)
        self.optimizer = self.build_optimizer(cfg, model)
        self.scheduler = self.build_lr_scheduler(cfg, self.optimizer)
        # The strides differ only along axes of length one.
        warnings.filterwarnings("ignore", "Grad strides do not match bucket view strides")
        placement = {"device_ids": None} if self.device.type == "cpu" else {}
        self.model = create_ddp_model(model, broadcast_buffers=False, **placement)
        self.checkpointer = TextCheckpointer(
            self.model, cfg.OUTPUT_DIR, trainer=weakref.proxy(self)
        )
        self._batches: Iterator[Any] | None = None
        self._losses = LossLog()
        self.register_hooks(self.build_hooks())

    @classmethod
    def build_model(cls, cfg: CfgNode) -> nn.Module:
        model: nn.Module = build_model(cfg)
        if cfg.MODEL.GROW_FROM and not cfg.MODEL.WEIGHTS:
            grow_from(model, locate(cfg.MODEL.GROW_FROM))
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

    @classmethod
    def test(cls, cfg: CfgNode, model: nn.Module, evaluators: Any = None) -> Any:
        # Each rank has its own norm statistics, and those of rank 0 are the ones saved.
        for buffer in model.buffers() if comm.get_world_size() > 1 else ():
            torch.distributed.broadcast(buffer, 0)
        return super().test(cfg, model, evaluators)

    def build_hooks(self) -> list[Any]:
        built, decay = super().build_hooks(), self.cfg.SOLVER.AVERAGE_DECAY
        average = AveragedWeights(self.checkpointer.model, decay) if decay else None
        validation = Validation(self.cfg.TEST.EVAL_PERIOD, average)
        built = [validation if isinstance(hook, hooks.EvalHook) else hook for hook in built]
        return [average, *built, SaveOnTermination()]

    def run_step(self) -> None:
        first = self._batches is None
        if self._batches is None:
            self._batches = iter(self._loader())
        started = time.perf_counter()
        batch = next(self._batches)
        self.storage.put_scalar("data_time", time.perf_counter() - started)

        if self.cfg.SEED >= 0:  # FEN samples boxes at random, and a resumed run must do the same.
            torch.manual_seed(hash((self.cfg.SEED, self.iter, comm.get_rank())))
        with mixed_precision(self.device, self.cfg.SOLVER.AMP.ENABLED):
            losses = self.model(batch)
        self.optimizer.zero_grad()
        torch.stack(list(losses.values())).sum().backward()
        names = batch.file_names if isinstance(batch, Batch) else [e["file_name"] for e in batch]
        self._losses.add(self.iter, losses, names)
        self._losses.write(self.storage, wait=first or self.iter + 1 == self.max_iter)
        self.optimizer.step()

    def _loader(self) -> Any:
        loader = self.build_train_loader(self.cfg, self.iter)
        model = self.checkpointer.model
        if isinstance(model, TextModel) and getattr(loader, "collate_fn", None) is Batch:
            loader.collate_fn = partial(Batch, make_targets=model.target_maker())
        return loader

    def state_dict(self) -> dict[str, Any]:
        if self._batches is not None:  # Weights that a bad loss has spoilt are never saved.
            self._losses.write(self.storage, wait=True)
        return {**TrainerBase.state_dict(self), "optimizer": self.optimizer.state_dict()}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        TrainerBase.load_state_dict(self, state_dict)
        self.optimizer.load_state_dict(state_dict["optimizer"])
