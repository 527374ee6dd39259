"""A training step's samples, stacked."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import Any, Self

import numpy as np
import torch
from detectron2.structures import Instances
from torch import Tensor
from torch.nn import functional as F
from torch.utils.data import default_collate

from ..inference.tiling import PADDING, SIZE_MULTIPLE

# From the samples and the batch's height and width, to what a model should predict.
TargetMaker = Callable[[Sequence[dict[str, Any]], tuple[int, int]], Sequence[Tensor]]


class Batch:
    """A few large tensors, which pass between processes and to a GPU faster than many small ones.

    It reads as Detectron2's list of dicts, so any model takes it.

    Attributes:
        pixels: (images, height, width, 3), padded to a size that the networks take.
        targets: what `make_targets` gave, if there was one.
    """

    def __init__(
        self, samples: Sequence[dict[str, Any]], make_targets: TargetMaker | None = None
    ) -> None:
        images = [each["image"].permute(1, 2, 0) for each in samples]
        truths = [each["instances"] for each in samples]
        self.sizes = [(image.shape[0], image.shape[1]) for image in images]
        largest = np.max(self.sizes, axis=0)
        rows, columns = (largest + -largest % SIZE_MULTIPLE).tolist()
        # In a loader's worker, this stacks straight into shared memory.
        self.pixels: Tensor = default_collate([_padded(each, rows, columns) for each in images])
        self.targets = list(make_targets(samples, (rows, columns))) if make_targets else None

        self._records = [
            {key: value for key, value in each.items() if key not in ("image", "instances")}
            for each in samples
        ]
        self._box_type = type(truths[0].gt_boxes)
        self._boxes = torch.cat([truth.gt_boxes.tensor for truth in truths])
        self._classes = torch.cat([truth.gt_classes for truth in truths])
        self._starts = [0, *accumulate(map(len, truths))]

    def truths(self, device: torch.device | str = "cpu") -> list[Instances]:
        boxes, classes = (t.to(device, non_blocking=True) for t in (self._boxes, self._classes))
        return [self._truth(index, boxes, classes) for index in range(len(self))]

    @property
    def file_names(self) -> list[str]:
        return [record["file_name"] for record in self._records]

    def pin_memory(self) -> Self:
        self.pixels, self._boxes, self._classes = (
            each.pin_memory() for each in (self.pixels, self._boxes, self._classes)
        )
        self.targets = self.targets and [each.pin_memory() for each in self.targets]
        return self

    def __len__(self) -> int:
        return len(self._records)

    def __getitem__(self, index: int) -> dict[str, Any]:
        index = range(len(self))[index]
        rows, columns = self.sizes[index]
        return self._records[index] | {
            "image": self.pixels[index, :rows, :columns].permute(2, 0, 1),
            "instances": self._truth(index, self._boxes, self._classes),
        }

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return map(self.__getitem__, range(len(self)))

    def _truth(self, index: int, boxes: Tensor, classes: Tensor) -> Instances:
        own = slice(*self._starts[index : index + 2])
        return Instances(
            self.sizes[index], gt_boxes=self._box_type(boxes[own]), gt_classes=classes[own]
        )


def _padded(image: Tensor, rows: int, columns: int) -> Tensor:
    below, beside = rows - image.shape[0], columns - image.shape[1]
    return F.pad(image, (0, 0, 0, beside, 0, below), value=PADDING) if below or beside else image
