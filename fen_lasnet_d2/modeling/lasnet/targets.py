"""What each location should predict. Made on the host, so a GPU step never waits for a count."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from detectron2.structures import Instances
from torch import Tensor

from ...geometry.boxes import Array, Mask, bounds, boxes_to_quads, to_box_frame
from ...geometry.grid import cells_in_windows
from ..instances import rotated_boxes

# Even the thinnest word keeps a core this many strides across, so that a location falls in it.
_THINNEST_CORE = 1.1
# Past this many words, an image's share of the loss grows only slowly: pages would drown photos.
_CROWD = 4


class Targets(NamedTuple):
    """NumPy arrays or tensors. Cells are numbered through (image, row, column)."""

    background: Any  # (cells,): 1 outside every core and don't-care region
    core: Any  # (C,): the cells of the shrunk boxes, where the score should be 1
    core_weights: Any  # (C,): summing to 1
    cells: Any  # (P,): the cells that learn geometry
    weights: Any  # (P,): summing to 1
    owners: Any  # (P,): the number of each cell's box, below P
    geometry: Any  # (P, 5): distances to top, right, bottom and left, then radians


def targets_of(
    truths: Sequence[Instances], size: tuple[int, int], stride: int, shrinks: tuple[float, float]
) -> list[Tensor]:
    """`assign` for a batch of this height and width. A `gt_classes` of -1 is don't-care."""
    targets = assign(
        [rotated_boxes(truth.gt_boxes) for truth in truths],
        [truth.gt_classes.cpu().numpy() < 0 for truth in truths],
        (size[0] // stride, size[1] // stride),
        stride,
        *shrinks,
    )
    return [torch.from_numpy(array) for array in targets]


def assign(
    boxes: Sequence[Array],
    ignored: Sequence[Mask],
    shape: tuple[int, int],
    stride: int,
    score_shrink: float,
    geometry_shrink: float,
) -> Targets:
    """
    Args:
        boxes: for each image, (N, 5) rotated boxes.
        ignored: for each image, which of its boxes are don't-care.
        shape: rows and columns of the maps.
        score_shrink, geometry_shrink: how far each edge moves inward, in short sides.
    """
    image = np.repeat(np.arange(len(boxes)), [len(each) for each in boxes])
    every, ignore = np.concatenate(boxes), np.concatenate(ignored)
    windows = np.floor(bounds(boxes_to_quads(every)) / stride).astype(np.intp)
    last = np.minimum(windows[:, 2:], (shape[1] - 1, shape[0] - 1))
    owner, column, row = cells_in_windows(np.maximum(windows[:, :2], 0), last)
    cell = (image[owner] * shape[0] + row) * shape[1] + column

    x, y, width, height, degrees = every[owner].T
    radians = np.radians(degrees)
    along, down = to_box_frame((column + 0.5) * stride - x, (row + 0.5) * stride - y, radians)
    distances = height / 2 + down, width / 2 - along, height / 2 - down, width / 2 + along
    depth, short = np.minimum.reduce(distances), np.minimum(width, height)

    def within(shrink: float) -> Mask:
        return depth > np.clip((short - _THINNEST_CORE * stride) / 2, 0, shrink * short)

    # Where boxes overlap, a cell belongs to the one that it is relatively deepest in.
    chosen = np.flatnonzero(within(min(score_shrink, geometry_shrink)) & ~ignore[owner])
    chosen = chosen[np.argsort(-depth[chosen] / short[chosen], kind="stable")]
    chosen = chosen[np.unique(cell[chosen], return_index=True)[1]]
    core, learning = (chosen[within(shrink)[chosen]] for shrink in (score_shrink, geometry_shrink))

    background = np.ones(len(boxes) * shape[0] * shape[1], np.float32)
    background[cell[ignore[owner] & (depth > 0)]] = 0
    background[cell[core]] = 0
    crowding = np.maximum(np.bincount(image, ~ignore) / _CROWD, 1)[image] ** 0.75

    def balance(owners: Any) -> Array:
        weights = 1 / (np.sqrt(np.bincount(owners)[owners]) * crowding[owners])
        return np.asarray(weights / weights.sum(), np.float32)

    return Targets(
        background=background,
        core=cell[core],
        core_weights=balance(owner[core]),
        cells=cell[learning],
        weights=balance(owner[learning]),
        owners=np.unique(owner[learning], return_inverse=True)[1],
        geometry=np.column_stack([*distances, radians])[learning].astype(np.float32),
    )
