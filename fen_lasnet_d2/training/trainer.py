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

from ..config.classes import with_classes
from ..config.stock_keys import TEST_KEYS, check_loader_keys, refuse_changes
from ..data.batches import Batch
from ..data.catalog import load_records
from ..data.loader import StepSampler, build_text_train_loader
from ..data.mapper import TextMapper
from ..memory import keep_freed_memory
from ..modeling.growing import grow_from
from ..modeling.text_model import TextModel
from ..zoo.folder import locate
from .averaging import AveragedWeights
from .checkpoints import TextCheckpointer
from .evaluator import TextEvaluator
from .loss_log import LossLog
from .precision import mixed_precision
from .snapshots import SNAPSHOT_SUFFIX, Snapshots, snapshot_step
from .solver import build_optimizer, build_scheduler, restore_optimizer
from .termination import SaveOnTermination, shield_workers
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
        cfg = with_classes(self.auto_scale_workers(cfg, comm.get_world_size()))
        self.cfg, self.max_iter = cfg, cfg.SOLVER.MAX_ITER
        refuse_changes(cfg, TEST_KEYS)
        for name in cfg.DATASETS.TEST:
            load_records(name)  # Fail now, not at the first evaluation.
        self.device = torch.device(cfg.MODEL.DEVICE)
        if self.device.type == "cuda" and self.device.index is not None:
            torch.cuda.set_device(self.device)
        model = self.build_model(cfg)
        if cfg.SOLVER.COMPILE and isinstance(model, TextModel):
            model.compile_for_training(cfg.SOLVER.COMPILE)
        self.optimizer = self.build_optimizer(cfg, model)
        self.scheduler = self.build_lr_scheduler(cfg, self.optimizer)
        self.data_loader = shield_workers(self.build_train_loader(cfg))
        if isinstance(model, TextModel) and getattr(self.data_loader, "collate_fn", None) is Batch:
            self.data_loader.collate_fn = partial(Batch, make_targets=model.target_maker())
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

    @staticmethod
    def auto_scale_workers(cfg: CfgNode, num_workers: int) -> CfgNode:
        scaled = DefaultTrainer.auto_scale_workers(cfg, num_workers)
        for key in ("DECAY_PERIOD", "DECAY_START") if scaled is not cfg else ():
            steps = cfg.SOLVER[key] * cfg.SOLVER.REFERENCE_WORLD_SIZE / num_workers
            scaled.SOLVER[key] = round(steps)
        return scaled

    @classmethod
    def build_optimizer(cls, cfg: CfgNode, model: nn.Module) -> torch.optim.Optimizer:
        return build_optimizer(cfg, model)

    @classmethod
    def build_lr_scheduler(cls, cfg: CfgNode, optimizer: torch.optim.Optimizer) -> Any:
        return build_scheduler(cfg, optimizer)

    @classmethod
    def build_train_loader(cls, cfg: CfgNode) -> Any:
        check_loader_keys(cfg)
        return build_text_train_loader(cfg)

    @classmethod
    def build_test_loader(cls, cfg: CfgNode, dataset_name: str) -> Any:
        mapper, workers = TextMapper(cfg, is_train=False), cfg.DATALOADER.NUM_WORKERS
        records = load_records(dataset_name)
        return shield_workers(
            build_detection_test_loader(records, mapper=mapper, num_workers=workers)
        )

    @classmethod
    def build_evaluator(cls, cfg: CfgNode, dataset_name: str) -> TextEvaluator:
        return TextEvaluator(dataset_name, classes=cfg.MODEL.CLASSES)

    def resume_or_load(self, resume: bool = True) -> None:
        """With `resume` and no checkpoint, a snapshot in `MODEL.WEIGHTS` goes on from its step."""
        is_fresh = not (resume and self.checkpointer.has_checkpoint())
        self.checkpointer.may_change_classes = is_fresh
        super().resume_or_load(resume)
        if resume and is_fresh and self.cfg.MODEL.WEIGHTS.endswith(SNAPSHOT_SUFFIX):
            self.start_iter = self.scheduler.last_epoch = snapshot_step(self.cfg.MODEL.WEIGHTS)

    @classmethod
    def test(cls, cfg: CfgNode, model: nn.Module, evaluators: Any = None) -> Any:
        refuse_changes(cfg, TEST_KEYS)
        # Each rank has its own norm statistics, and those of rank 0 are the ones saved.
        for buffer in model.buffers() if comm.get_world_size() > 1 else ():
            torch.distributed.broadcast(buffer, 0)
        return super().test(cfg, model, evaluators)

    def build_hooks(self) -> list[Any]:
        built, decay = super().build_hooks(), self.cfg.SOLVER.AVERAGE_DECAY
        average = AveragedWeights(self.checkpointer.model, decay) if decay else None
        validation = Validation(self.cfg.TEST.EVAL_PERIOD, average)
        built = [validation if isinstance(hook, hooks.EvalHook) else hook for hook in built]
        snapshots = Snapshots(average) if self.cfg.SOLVER.DECAY_START else None
        return [average, *built, snapshots, SaveOnTermination()]

    def run_step(self) -> None:
        first = self._batches is None
        if self._batches is None:
            if isinstance(sampler := getattr(self.data_loader, "batch_sampler", None), StepSampler):
                sampler.first_step = self.iter
            self._batches = iter(self.data_loader)
        started = time.perf_counter()
        batch = next(self._batches)
        self.storage.put_scalar("data_time", time.perf_counter() - started)

        if self.cfg.SEED >= 0:  # FEN samples boxes at random, and a resumed run must do the same.
            torch.manual_seed(hash((self.cfg.SEED, self.iter, comm.get_rank())))
        with mixed_precision(self.device, self.cfg.SOLVER.AMP.ENABLED):
            losses = self.model(batch)
        self.optimizer.zero_grad()
        torch.stack(list(losses.values())).sum().backward()
        names = (
            batch.file_names
            if isinstance(batch, Batch)
            else [e.get("file_name", "?") for e in batch]
        )
        self._losses.add(self.iter, losses, names)
        self._losses.write(self.storage, wait=first or self.iter + 1 == self.max_iter)
        self.optimizer.step()

    def state_dict(self) -> dict[str, Any]:
        if self._batches is not None:  # Weights that a bad loss has spoilt are never saved.
            self._losses.write(self.storage, wait=True)
        return {**TrainerBase.state_dict(self), "optimizer": self.optimizer.state_dict()}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        TrainerBase.load_state_dict(self, state_dict)
        restore_optimizer(self.optimizer, state_dict["optimizer"], self.model)
