"""Words and lines on a level scan. The teacher says where text is, and the ink says how far."""

import numpy as np

from ..formats.annotations import Region
from ..formats.ink import (
    LINE_GAP,
    InkCounter,
    blobs,
    erase,
    grown,
    linked_groups,
    touching,
)
from ..geometry.boxes import Array, Indices, Mask, box_bounds
from ..images import Pixels
from . import teacher
from .rows import Row, darkness, unlabelled_writing, without_rules
from .samples import to_regions

_SURE_SCORE = 0.6
_INK, _FAINT_INK = 88, 45
_EM_PER_CORE = 2.0
_LEAST_EM = 9
# The usual length of a word with its space, in ems.
_WORD_LENGTH = 3.4


def label_level_page(grey: Pixels, probability: Array) -> tuple[list[Region], list[Region]]:
    """The words and the lines."""
    turned, scores = teacher.line_cores(probability)
    cores = box_bounds(turned)
    em = max(_EM_PER_CORE * float(np.median(turned[:, 3])), _LEAST_EM)
    dark = darkness(grey, em)
    ink, upright_rules = without_rules((dark > _INK).view(np.uint8), em)
    faint = without_rules((dark > _FAINT_INK).view(np.uint8), em)[0]
    marks = _without_litter(blobs(ink), em)
    # The teacher takes a check box for a letter of the line beside it.
    check_boxes = grown(marks[_are_frames(marks, ink, em)], 1.0, 1.0)
    marks = np.delete(marks, touching(_centres(marks), check_boxes)[0], axis=0)
    owners = _owners(marks, cores)
    for at, check_box in zip(*touching(cores, check_boxes), strict=True):
        if check_boxes[check_box, 0] < cores[at, 0] + em:
            cores[at, 0] = min(check_boxes[check_box, 2] + em, cores[at, 2])

    rows, doubtful = [], [*check_boxes]
    for index, (core, box, score) in enumerate(zip(cores, turned, scores, strict=True)):
        own = _without_strays(marks[owners == index])
        is_level = abs(np.sin(np.radians(box[4]))) * box[2] < 0.7 * box[3]
        row = Row.of_marks(own) if score > _SURE_SCORE and is_level and len(own) else None
        if row and _fits(row, core) and (row.em < 1.6 * em or _is_regular(row)):
            rows.append(row)
        else:
            doubtful.append(grown(core, box[3], 0.8 * box[3]))

    words, lines = [], []
    count_rules = InkCounter(upright_rules)
    for row in _joined(rows):
        for line in _lines_in(row, count_rules):
            if line.em < max(0.55 * row.em, _LEAST_EM) or _has_leader(line):
                doubtful.append(grown(line.box(), 2.0, 0.2 * row.em))
            else:
                lines.append(line.box())
                words += _words_in(line)

    sure = np.reshape(lines, (-1, 4))
    rest = probability.copy()
    erase(rest, grown(sure, 0.4 * em, 0.2 * em))
    doubtful += [*teacher.weak_areas(rest), *unlabelled_writing(faint, sure, em)]
    dont_care = to_regions(doubtful, ignore=True)
    return words + dont_care, to_regions(sure) + dont_care


def _without_litter(marks: Array, em: float) -> Array:
    """Drop specks, and the slivers that are left of rules."""
    width, height = (marks[:, 2:] - marks[:, :2]).T
    is_sliver = (height <= 0.18 * em) & (width > 1.1 * em)
    return marks[(width * height > 1) & ~is_sliver]


def _are_frames(marks: Array, ink: Pixels, em: float) -> Mask:
    """Marks of about a letter's size with ink all along their four sides, and little inside."""
    width, height = (marks[:, 2:] - marks[:, :2]).T
    found = (height > 0.55 * em) & (width > 0.85 * height) & (width < 1.8 * height)
    for index in np.flatnonzero(found):
        left, top, right, bottom = marks[index].astype(int)
        patch, wall = ink[top:bottom, left:right], max((bottom - top) // 5, 2)
        sides = patch[:wall], patch[-wall:], patch.T[:wall], patch.T[-wall:]
        is_closed = all(side.any(axis=0).mean() > 0.85 for side in sides)
        found[index] = is_closed and patch[wall:-wall, wall:-wall].mean() < 0.45
    return found


def _without_strays(marks: Array) -> Array:
    """Drop the small marks that lie above or below a line's letters, other than dots."""
    if not len(marks):
        return marks
    width, height = (marks[:, 2:] - marks[:, :2]).T
    is_letter = height >= 0.3 * height.max()
    size = np.median(height[is_letter])
    top, baseline = marks[is_letter, 1].min(), np.median(marks[is_letter, 3])
    headroom = np.where((width > 2 * height) | (height < 2), 0, 0.3 * size)
    return marks[is_letter | ((marks[:, 3] > top - headroom) & (marks[:, 1] < baseline + 1))]


def _centres(marks: Array) -> Array:
    """As boxes without extent."""
    return np.tile((marks[:, :2] + marks[:, 2:]) / 2, 2)


def _owners(marks: Array, cores: Array) -> Indices:
    """For each mark, the core that its centre is nearest to; -1 if none is near."""
    heights = cores[:, 3] - cores[:, 1]
    centres = _centres(marks)
    mark, core = touching(centres, grown(cores, 1.0 * heights, 0.6 * heights))
    outside = np.maximum(cores[core, :2] - centres[mark, :2], centres[mark, 2:] - cores[core, 2:])
    # Dots and accents float near a core, but a letter of this line crosses it.
    crosses = (marks[mark, 1] < cores[core, 3]) & (marks[mark, 3] > cores[core, 1])
    is_small = marks[mark, 3] - marks[mark, 1] < 0.6 * heights[core]
    order = np.argsort(-np.maximum(outside, 0).sum(axis=1), kind="stable")
    order = order[(crosses | is_small)[order]]
    owners = np.full(len(marks), -1)
    owners[mark[order]] = core[order]
    return owners


def _fits(row: Row, core: Array) -> bool:
    """Whether the ink is one row of print that fills the core: no column, signature or smear."""
    left, top, right, bottom = row.box()
    height = core[3] - core[1]
    return bool(
        0.9 * height < row.em < 3.6 * height
        and bottom - top < 1.6 * row.em
        and max(left - core[0], core[2] - right) < 0.5 * row.em
        and (len(row.clusters) > 1 or bottom - top < 3.2 * (right - left))
        and row.gaps.sum() < 0.8 * (right - left)
    )


def _is_regular(row: Row) -> bool:
    """Whether several letters stand on one baseline, as in a heading but not in a signature."""
    is_standing = abs(row.clusters[:, 3] - row.baseline) < 0.04 * row.em
    return bool(is_standing.sum() >= 4 and is_standing.mean() > 0.6)


def _joined(rows: list[Row]) -> list[Row]:
    """The teacher breaks some lines at gaps that are too narrow to end one."""
    spans = np.array([(*row.box()[::2], row.baseline, row.em) for row in rows], np.float64).reshape(
        -1, 4
    )
    left, right, baseline, em = spans.T
    bands = np.column_stack([left, baseline - 0.1 * em, right, baseline + 0.1 * em])
    one, other = touching(grown(bands, (LINE_GAP - 0.15) * em, 0.0), bands)
    alike = abs(np.log(em[one] / em[other])) < 0.35
    groups = linked_groups(len(rows), one[alike], other[alike])
    return [
        Row.of_marks(np.concatenate([rows[at].clusters for at in np.flatnonzero(groups == group)]))
        for group in np.unique(groups)
    ]


def _lines_in(row: Row, count_rules: InkCounter) -> list[Row]:
    """Split at rules and wide gaps. Typewritten and justified spaces are wide themselves."""
    space = _usual_space(row)
    widest = np.clip(1.7 * space / row.em if space else 1.25, LINE_GAP + 0.15, 1.7) * row.em
    middle = np.full(len(row.gaps), row.baseline - 0.35 * row.em)
    between = np.column_stack([row.clusters[:-1, 2], middle, row.clusters[1:, 0], middle + 1])
    return row.split((row.gaps > widest) | (count_rules(between) > 0))


def _has_leader(line: Row) -> bool:
    is_low = line.heights < 0.25 * line.em
    return bool((np.convolve(is_low, np.ones(4)) == 4).any())


def _usual_space(row: Row) -> float | None:
    """The width of a space, if the row is long enough to tell."""
    expected = int((row.clusters[-1, 2] - row.clusters[0, 0]) / row.em / _WORD_LENGTH)
    if expected < 3 or len(row.gaps) < expected:
        return None
    space = float(np.sort(row.gaps)[-(expected // 2) - 1])
    return space if space >= 0.24 * row.em else None


def _words_in(line: Row) -> list[Region]:
    """Words on both sides of a gap that may or may not be a space are don't-care."""
    is_space, is_unclear = _spaces(line)
    word_of = np.cumsum(np.append(False, is_space))
    words = to_regions(line.boxes(is_space))
    for index, (word, part) in enumerate(zip(words, line.split(is_space), strict=True)):
        is_speck = part.heights.max() < 0.3 * line.em
        word.ignore = bool(is_speck or index in word_of[:-1][is_unclear])
    return words


def _spaces(line: Row) -> tuple[Mask, Mask]:
    """Which gaps are surely spaces, and which may be."""
    least_space: Array | float
    if space := _usual_space(line):
        most_inside = max(min(0.52 * space, 0.42 * line.em), 0.15 * line.em)
        least_space = max(min(0.68 * space, 0.6 * line.em), 0.2 * line.em)
    else:
        # Only stops, narrow letters and a typewriter's leave wide gaps inside a word.
        is_full = (
            np.minimum(line.heights, line.clusters[:, 2] - line.clusters[:, 0]) > 0.3 * line.em
        )
        is_close_set = len(line.gaps) > 3 and np.median(line.gaps) < 0.125 * line.em
        most_inside = 0.2 * line.em
        least_space = np.where(is_full[1:] & is_full[:-1] & is_close_set, 0.26, 0.55) * line.em
    is_space = line.gaps >= least_space
    return is_space, ~is_space & (line.gaps > most_inside)
