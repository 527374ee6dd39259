"""From a dataset record to a model's input."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import cv2
import numpy as np
import torch
from detectron2.config import CfgNode, configurable
from detectron2.structures import Boxes, Instances, RotatedBoxes

from ..errors import InputError
from ..geometry.boxes import Array, Mask, bounds, boxes_to_quads
from ..images import Picture, Pixels
from .augmentation import TextCrop, fit_boxes
from .records import Record, regions_of

_NEARLY_FULL = 2**25


class TextMapper:
    """Unlike Detectron2's `DatasetMapper`, it keeps rotation and don't-care regions.

    Its `instances` hold `gt_boxes`, and `gt_classes`: 0 for text and -1 for don't-care.
    """

    @configurable
    def __init__(
        self,
        *,
        crop: TextCrop | None = None,
        longest_side: int = 0,
        cache_bytes: int = 0,
        rotated: bool = True,
    ) -> None:
        """
        Args:
            crop: how to draw a training crop. Without it the image is passed on whole.
            longest_side: larger images are shrunk to this first; 0 for never.
            cache_bytes: how much of the decoded images to keep in memory.
            rotated: give `RotatedBoxes` rather than `Boxes`.
        """
        self.crop, self.longest_side, self.rotated = crop, longest_side, rotated
        self._cache: dict[tuple[str, object], tuple[Pixels, Array, Mask]] = {}
        self.cache_room = cache_bytes

    @classmethod
    def from_config(cls, cfg: CfgNode, is_train: bool = True) -> dict[str, Any]:
        rotated = cfg.MODEL.META_ARCHITECTURE == "LASNet" or cfg.MODEL.ROI_HEADS.NAME == "RROIHeads"
        if not is_train:
            return {"rotated": rotated}
        return {
            "crop": TextCrop(**{key.lower(): value for key, value in cfg.INPUT.TEXT_CROP.items()}),
            "longest_side": cfg.INPUT.MAX_SIZE_TRAIN,
            "cache_bytes": int(cfg.DATALOADER.CACHE_GIB * 2**30),
            "rotated": rotated,
        }

    def __call__(self, record: Record) -> dict[str, Any]:
        """A record with a `seed` always gives the same crop."""
        pixels, boxes, ignored = self._load(record)
        if self.crop:
            rng = np.random.default_rng(record.get("seed") or int(torch.randint(2**62, ())))
            pixels, boxes, ignored = self.crop(rng, pixels, boxes, ignored)
        instances = Instances(pixels.shape[:2], gt_classes=-torch.from_numpy(ignored).long())
        if self.rotated:
            instances.gt_boxes = RotatedBoxes(torch.from_numpy(boxes))
        else:
            instances.gt_boxes = Boxes(torch.from_numpy(bounds(boxes_to_quads(boxes))))
        image = torch.from_numpy(np.require(pixels, requirements=["C", "W"])).permute(2, 0, 1)
        passed_on = {key: value for key, value in record.items() if key != "annotations"}
        return passed_on | {"image": image, "instances": instances}

    def preload(self, records: Iterable[Record]) -> None:
        """Fill the cache now, on every core, and keep nothing more afterwards."""

        def load(record: Record) -> None:
            if self.cache_room > _NEARLY_FULL:
                with suppress(InputError):  # It is reported when it is drawn.
                    self._load(record)

        with ThreadPoolExecutor(cv2.getNumberOfCPUs()) as pool:
            list(pool.map(load, records))
        self.cache_room = 0

    def _load(self, record: Record) -> tuple[Pixels, Array, Mask]:
        # Two sets may label one photo differently.
        key = record["file_name"], (record.get("dataset"), record.get("image_id"))
        if key in self._cache:
            return self._cache[key]
        picture = Picture(record["file_name"])
        scale = min(self.longest_side / max(picture.size), 1) or 1
        loaded = picture.resized(picture.scaled_size(scale)), *fit_boxes(regions_of(record), scale)
        if loaded[0].nbytes <= self.cache_room:
            self.cache_room -= loaded[0].nbytes
            self._cache[key] = loaded
        return loaded
