"""From a dataset record to a model's input."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import cv2
import numpy as np
import torch
from detectron2.config import CfgNode, configurable
from detectron2.modeling import META_ARCH_REGISTRY
from detectron2.structures import Boxes, Instances, RotatedBoxes

from ..errors import InputError
from ..geometry.boxes import bounds, enclosing_boxes
from ..images import Picture
from .augmentation import Example, TextCrop
from .catalog import categories_in
from .records import Record, regions_of, ribbons_of
from .ribbons import DONT_CARE, Ribbons

_NEARLY_FULL = 2**25
# When a word's height sets the scale, an image is kept no finer than its small text needs.
_AMPLE_HEIGHT, _AMPLE_SIDE = 48, 640
_NOT_PASSED_ON = ("annotations", "levels", "companions")


class TextMapper:
    """Unlike Detectron2's `DatasetMapper`, it keeps rotation and don't-care regions.

    Its `instances` hold `gt_boxes`, and `gt_classes`: from 0 for text, and -1 for don't-care.
    """

    @configurable
    def __init__(
        self,
        *,
        crop: TextCrop | None = None,
        longest_side: int = 0,
        cache_bytes: int = 0,
        rotated: bool = True,
        level: str = "",
        classes: Sequence[str] = (),
        categories: Sequence[str] = (),
    ) -> None:
        """
        Args:
            crop: how to draw a training crop. Without it the image is passed on whole.
            longest_side: larger images are shrunk to this first; 0 for never.
            cache_bytes: how much of the decoded images to keep in memory.
            rotated: give `RotatedBoxes` rather than `Boxes`.
            level: for a model with two, that of the records that do not name theirs. Samples then
                also have `levels`: the words and the lines, as `Ribbons`.
            classes: as `MODEL.CLASSES`.
            categories: the set's `thing_classes`, for annotations that have only a `category_id`.
        """
        self.crop, self.longest_side, self.rotated = crop, longest_side, rotated
        self.level, self.classes, self.categories = level, classes, categories
        self._cache: dict[tuple[str, object], Example] = {}
        self.cache_room = cache_bytes

    @classmethod
    def from_config(cls, cfg: CfgNode, is_train: bool = True) -> dict[str, Any]:
        model = META_ARCH_REGISTRY.get(cfg.MODEL.META_ARCHITECTURE)
        rotated = getattr(model, "rotated", False) or cfg.MODEL.ROI_HEADS.NAME == "RROIHeads"
        if not is_train:
            return {"rotated": rotated}
        return {
            "crop": TextCrop(**{key.lower(): value for key, value in cfg.INPUT.TEXT_CROP.items()}),
            "longest_side": cfg.INPUT.MAX_SIZE_TRAIN,
            "cache_bytes": int(cfg.DATALOADER.CACHE_GIB * 2**30),
            "rotated": rotated,
            "level": cfg.MODEL.LASNET.LEVEL if cfg.MODEL.LASNET.LEVELS else "",
            "classes": cfg.MODEL.CLASSES,
            "categories": categories_in(cfg.DATASETS.TRAIN[0]) if cfg.MODEL.CLASSES else (),
        }

    def __call__(self, record: Record) -> dict[str, Any]:
        """A record with a `seed` always gives the same crop. Its `companions` may share it."""
        example = self._load(record)
        if self.crop:
            rng = np.random.default_rng(record.get("seed") or int(torch.randint(2**62, ())))
            example = self.crop(rng, self._with_companions(example, record.get("companions", ())))
        example = example.turned(record.get("quarter_turns", 0))
        pixels = np.require(example.pixels, requirements=["C", "W"])
        sample = {key: value for key, value in record.items() if key not in _NOT_PASSED_ON}
        sample["image"] = torch.from_numpy(pixels).permute(2, 0, 1)
        sample["instances"] = self._instances(example.levels[0], pixels.shape[:2])
        return sample | ({"levels": example.levels} if self.level else {})

    def preload(self, records: Iterable[Record]) -> None:
        """Fill the cache now, on every core, and keep nothing more afterwards."""

        def load(record: Record) -> None:
            if self.cache_room > _NEARLY_FULL:
                with suppress(InputError):  # It is reported when it is drawn.
                    self._load(record)

        with ThreadPoolExecutor(cv2.getNumberOfCPUs()) as pool:
            list(pool.map(load, records))
        self.cache_room = 0

    def _with_companions(self, first: Example, records: Iterable[Record]) -> Iterator[Example]:
        yield first
        for record in records:
            with suppress(InputError):
                yield self._load(record)

    def _instances(self, text: Ribbons, size: Sequence[int]) -> Instances:
        """A box for each quad."""
        instances = Instances(size, gt_classes=torch.from_numpy(text.classes).long())
        if self.rotated:
            instances.gt_boxes = RotatedBoxes(torch.from_numpy(enclosing_boxes(text.quads)))
        else:
            instances.gt_boxes = Boxes(torch.from_numpy(bounds(text.quads)))
        return instances

    def _load(self, record: Record) -> Example:
        # Two sets may label one photo differently.
        key = record["file_name"], (record.get("dataset"), record.get("image_id"))
        if key in self._cache:
            return self._cache[key]
        picture, levels = Picture(record["file_name"], record.get("page")), self._labels(record)
        size = picture.scaled_size(self._scale_to_keep(max(picture.size), levels))
        matrix = np.eye(2, 3) * np.divide(size, picture.size)[:, None]
        levels = [level.mapped(matrix) for level in levels]
        example = Example(picture.resized(size), levels, record.get("printed", False))
        if example.pixels.nbytes <= self.cache_room:
            self.cache_room -= example.pixels.nbytes
            self._cache[key] = example
        return example

    def _labels(self, record: Record) -> Sequence[Ribbons]:
        if "levels" in record:  # The corpus has both.
            return record["levels"] if self.level else [record["levels"][0].straight()]
        level = self.level and record.get("level", self.level)
        return ribbons_of(regions_of(record, self.categories), self.classes, level)

    def _scale_to_keep(self, long_side: int, levels: Sequence[Ribbons]) -> float:
        scale = min(self.longest_side / long_side, 1) or 1
        if self.crop and self.crop.scale_sampling == "height":
            heights = np.concatenate(
                [each.sides()[1][each.classes != DONT_CARE] for each in levels]
            )
            if len(heights) and (ample := _AMPLE_HEIGHT / max(np.percentile(heights, 15), 1)) < 0.8:
                scale = min(scale, max(ample, _AMPLE_SIDE / long_side))
        return scale
