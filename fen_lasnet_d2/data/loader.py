"""The training stream. Its n-th sample depends only on the seed and n, so a run resumes exactly."""

import itertools
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
import torch
from detectron2.config import CfgNode
from detectron2.data import DatasetFromList
from detectron2.utils import comm
from torch.utils.data import DataLoader, Dataset

from ..errors import InputError
from .batches import Batch
from .catalog import load_records
from .mapper import TextMapper
from .records import Record

_MOST_DRAWS = 50
_SIDEWAYS = 0.65
_LARGE_SET = 200


class MixedSamples(Dataset[dict[str, Any]]):
    """An endless draw from several sets, each with its share.

    A `twin_share` of the pages come twice in a row, a half turn apart, and mostly sideways. All
    that the two have in common then cancels in the gradient of the direction's loss. Without that,
    its noise drowns the faint difference between up and down.
    """

    def __init__(
        self,
        sets: Sequence[Sequence[Record]],
        shares: Sequence[float],
        mapper: Callable[[Record], dict[str, Any]],
        seed: int,
        twin_share: float = 0.0,
    ) -> None:
        self.sets, self.mapper, self.seed, self.twin_share = sets, mapper, seed, twin_share
        self.thresholds = np.cumsum(shares)[:-1] / np.sum(shares)

    def __getitem__(self, position: int) -> dict[str, Any]:
        first, turns = position - position % 2, 0
        chance, side = np.random.default_rng((self.seed, first, 2)).random(2)
        if chance < self.twin_share and next(self._draws(first)).get("printed"):
            position, turns = first, int(side < _SIDEWAYS) + 2 * (position % 2)
        records = self._draws(position)
        for _ in range(_MOST_DRAWS):
            own = {"seed": (self.seed, position, 1), "companions": records, "quarter_turns": turns}
            try:
                return self.mapper(next(records) | own)
            except InputError as error:
                # A cut-off file shows only when it is decoded, and should not end a long run.
                warnings.warn(f"skipped {error}", stacklevel=1)
        raise InputError("hardly any training image can be read: see `fen-lasnet check`")

    def _draws(self, position: int) -> Iterator[Record]:
        """Records of one set."""
        rng = np.random.default_rng((self.seed, position))
        number = int(np.searchsorted(self.thresholds, rng.random(), side="right"))
        records = self.sets[number]
        for _ in range(2 * _MOST_DRAWS):
            index = int(rng.integers(len(records)))
            # Of two ranks, each then caches only half of a set.
            if len(records) >= _LARGE_SET:
                index = min(index - index % 2 + position % 2, len(records) - 1)
            yield records[index] | {"dataset": number}


@dataclass
class StepSampler:
    """The positions in the stream that this rank takes at each step, from `first_step` on."""

    batch_size: int
    first_step: int = 0

    def __iter__(self) -> Iterator[list[int]]:
        for start in itertools.count(self.first_step * self.batch_size, self.batch_size):
            yield list(range(start, start + self.batch_size))[
                comm.get_rank() :: comm.get_world_size()
            ]


def build_text_train_loader(cfg: CfgNode, start_iter: int = 0) -> DataLoader[dict[str, Any]]:
    """Batches for this rank, from step `start_iter` on."""
    names, total, ranks = cfg.DATASETS.TRAIN, cfg.SOLVER.IMS_PER_BATCH, comm.get_world_size()
    sets = [load_records(name) for name in names]
    if cfg.DATALOADER.FILTER_EMPTY_ANNOTATIONS:
        sets = [list(filter(_has_text, records)) for records in sets]
    shares = cfg.DATASETS.TRAIN_SHARES or [len(records) for records in sets]
    if len(shares) != len(sets):
        raise InputError(
            "DATASETS.TRAIN_SHARES needs one share for each of DATASETS.TRAIN, or none"
        )
    if total % ranks:
        raise InputError(f"SOLVER.IMS_PER_BATCH ({total}) does not divide among {ranks} processes")
    if not all(sets) or not any(_has_text(record) for records in sets for record in records):
        raise InputError(
            "no text to learn: every box is don't-care (###), or there are none", names
        )

    seed = cfg.SEED if cfg.SEED >= 0 else int(comm.shared_random_seed())
    mapper, workers = TextMapper(cfg, is_train=True), cfg.DATALOADER.NUM_WORKERS
    forked = workers > 0 and sys.platform == "linux"
    if forked:  # The workers then share one cache.
        cv2.setNumThreads(1)  # For the workers. Asked after a fork, it waits for lost threads.
        mapper.preload(each | {"dataset": n} for n, records in enumerate(sets) for each in records)
    else:
        mapper.cache_room //= max(workers, 1)
    packed = [DatasetFromList(records, copy=False) for records in sets]
    return DataLoader(
        MixedSamples(packed, shares, mapper, seed, cfg.DATALOADER.TWIN_SHARE),
        batch_sampler=StepSampler(total, start_iter),
        num_workers=workers,
        multiprocessing_context="fork" if forked else None,
        collate_fn=Batch,
        pin_memory=cfg.MODEL.DEVICE != "cpu",
        generator=torch.Generator(),
    )


def _has_text(record: Record) -> bool:
    notes = record.get("annotations", [])
    return "levels" in record or not all(note.get("iscrowd") for note in notes)
