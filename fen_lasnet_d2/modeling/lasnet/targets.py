"""What each location should predict. Made on the host, so a GPU step never waits for a count."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...data.line_labels import both_levels
from ...data.ribbons import DONT_CARE, Ribbons
from ...decoders.channels import HEIGHT_UNIT
from ...geometry.boxes import Array, Indices, Mask
from ..instances import rotated_boxes
from .coverage import Coverage, cover

# Even the thinnest word keeps a core this many strides across, so that a location falls in it.
_THINNEST_CORE = 1.1
# Past this many words, an image's share of the loss grows only slowly: pages would drown photos.
_CROWD = 4
# A don't-care region up to this height is small text. A taller one may be anything.
_SMALL_DONT_CARE = 24
# How much more a space counts than other background, and the aspect from which a word is long.
_SPACE_WEIGHT, _LONG_WORD = 6, 4


class Targets(NamedTuple):
    """One level's, as NumPy arrays or tensors. Cells are numbered through (image, row, column)."""

    background: Any  # (cells,): a weight, which is 0 in every core and don't-care region
    core: Any  # (C,): the cells of the shrunk boxes, where the score should be 1
    core_weights: Any  # (C,): summing to 1
    cells: Any  # (P,): the cells that learn geometry
    weights: Any  # (P,): summing to 1
    owners: Any  # (P,): the number of each cell's box, below P
    geometry: Any  # (P, 5): distances to top, end, bottom and start, then radians
    aspects: Any  # (P,): of the straight stretch that the cell is in
    directed: Any  # (P,): 1 where the radians are known to be the way that the text reads
    classes: Any  # (P,)


class SizeTargets(NamedTuple):
    """Where there is text of any size, and how tall it is."""

    known: Any  # (cells,): 0 where nobody can say
    cells: Any  # (T,): those on text
    log_heights: Any  # (T,)


def targets_of(
    samples: Sequence[dict[str, Any]],
    size: tuple[int, int],
    stride: int,
    shrinks: tuple[float, float],
    crowding: float = 0.75,
    level: str = "",
) -> list[Tensor]:
    """Each level's `Targets`, and with two the `SizeTargets`, for a batch of this height and width.

    Args:
        level: for a model with two, that of the `instances` of a sample that has no `levels`.
    """

    def labels(sample: dict[str, Any]) -> Sequence[Ribbons]:
        if level and "levels" in sample:
            return sample["levels"]
        truth = sample["instances"]
        text = Ribbons.of_boxes(rotated_boxes(truth.gt_boxes), truth.gt_classes.cpu().numpy())
        return both_levels(text, level) if level else [text]

    shape = size[0] // stride, size[1] // stride
    covered = [cover(each, shape, stride) for each in zip(*map(labels, samples), strict=True)]
    parts: list[Any] = [assign(each, stride, *shrinks, crowding) for each in covered]
    if level:
        parts = [with_word_breaks(parts[0], covered[0], parts[1]), parts[1], assign_sizes(covered)]
    return [torch.from_numpy(array) for part in parts for array in part]


def assign(
    covered: Coverage,
    stride: int,
    score_shrink: float,
    geometry_shrink: float,
    crowding: float = 0.75,
) -> Targets:
    """The last three are as `LASNetHead` describes them."""
    text, quad, cell, depth = covered.text, covered.quads, covered.cells, covered.depths
    short, ignored, owner = covered.short_sides, text.classes[quad] == DONT_CARE, text.owners[quad]

    def within(shrink: float) -> Mask:
        return depth > np.clip((short - _THINNEST_CORE * stride) / 2, 0, shrink * short)

    # Where boxes overlap, a cell belongs to the one that it is relatively deepest in.
    chosen = np.flatnonzero(within(min(score_shrink, geometry_shrink)) & ~ignored)
    chosen = chosen[np.argsort(-depth[chosen] / short[chosen], kind="stable")]
    chosen = chosen[np.unique(cell[chosen], return_index=True)[1]]
    core, learning = (chosen[within(shrink)[chosen]] for shrink in (score_shrink, geometry_shrink))

    words = (np.diff(text.owners, prepend=-1) > 0) & (text.classes != DONT_CARE)
    counts = np.bincount(covered.images, words, covered.shape[0])
    shares = np.maximum(counts / _CROWD, 1) ** -crowding
    share = shares[covered.images[quad]]
    # A page's background counts as much less as its text does, or its scores would be low.
    shares /= share[core].mean() if len(core) else 1
    background = np.repeat(shares.astype(np.float32), np.prod(covered.shape[1:]))
    background[cell[ignored & (depth > 0)]] = 0
    background[cell[core]] = 0

    def balance(members: Indices) -> Array:
        weights = share[members] / np.sqrt(np.bincount(owner[members])[owner[members]])
        return np.asarray(weights / weights.sum(), np.float32)

    low, high = np.sort(text.sides(), axis=0)
    return Targets(
        background=background,
        core=cell[core],
        core_weights=balance(core),
        cells=cell[learning],
        weights=balance(learning),
        owners=np.unique(owner[learning], return_inverse=True)[1],
        geometry=covered.geometry[:, learning].T.astype(np.float32, order="C"),
        aspects=(high / np.maximum(low, 1e-3)).astype(np.float32)[quad[learning]],
        directed=text.directed[quad[learning]].astype(np.float32),
        classes=text.classes[quad[learning]].astype(np.int64),
    )


def with_word_breaks(words: Targets, covered: Coverage, lines: Targets) -> Targets:
    """More weight on the spaces of each line, and on short words: both have few cells."""
    factors = np.ones_like(words.background)
    factors[lines.core] = _SPACE_WEIGHT
    factors[covered.cells[covered.depths > 0]] = 1
    factors[words.cells] = np.clip(words.aspects, 1, _LONG_WORD) ** -0.5
    core, weights = words.core_weights * factors[words.core], words.weights * factors[words.cells]
    factors[words.cells] = 1
    return words._replace(
        background=words.background * factors,
        core_weights=core / core.sum(),
        weights=weights / weights.sum(),
    )


def assign_sizes(levels: Sequence[Coverage]) -> SizeTargets:
    count = np.prod(levels[0].shape)
    known, heights = np.ones(count, np.float32), np.full(count, np.inf, np.float32)
    for covered in levels:  # A line's height replaces its words', which vary with their letters.
        own = covered.text.sides()[1][covered.quads]
        vague = (covered.text.classes[covered.quads] == DONT_CARE) & (own > _SMALL_DONT_CARE)
        known[covered.cells[vague]] = 0
        heights[covered.cells[~vague]] = own[~vague]
    cells = np.flatnonzero(np.isfinite(heights))
    known[cells] = 1
    return SizeTargets(known, cells, np.log(np.maximum(heights[cells], 1) / HEIGHT_UNIT))
