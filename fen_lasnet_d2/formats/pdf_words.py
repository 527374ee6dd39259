"""Joining a PDF's upright glyphs into words and lines, and deciding which of them to trust."""

import re
from dataclasses import dataclass

import numpy as np

from ..geometry.boxes import Array, Indices, Mask, bounds_area
from ..images import Pixels
from .ink import (
    LINE_GAP,
    group_bounds,
    grown,
    linked_groups,
    shared_bounds,
    touching,
    with_margin,
)
from .pdf_glyphs import Glyphs

_UNSPACED = re.compile("[\u2e80-\u312f\u3190-\u9fff\uf900-\ufaff\uff00-\uffef]")
_LEADER = re.compile(r"[.\u00b7\u2024\u30fb]{4,}|[-\u2010-\u2015\u2212\u2500]{4,}|[_\u2026]{3,}")
_WORDLIKE = re.compile(r"[^\W_]|\ufffd")
_SIGNS = re.compile(r"[!-~\u00a1-\u00b6\u00bb\u00d7\u2010-\u201f\u20a0-\u20bf\u2212]{1,3}")
_PROSE = re.compile(r"[^\W\d_]{2}")

# In ems.
_WORD_GAP = 0.16
_UNSPACED_WORD_GAP = 0.45
_JUSTIFIED_GAP = 1.8
_TALLEST_WORD = 1.65


@dataclass
class Pieces:
    """Words or lines: (N, 4) boxes, their text, and which are not to be trusted."""

    boxes: Array
    texts: list[str]
    doubtful: Mask


def leaders(glyphs: Glyphs) -> Mask:
    """Rows of dots, dashes or underscores, which are background."""
    found = np.zeros(len(glyphs), bool)
    for match in _LEADER.finditer("".join(glyphs.chars)):
        run = slice(*match.span())
        # A column of dashes, each for an empty cell of a table, is not a row.
        steps = np.abs(np.diff(glyphs.origin[run], axis=0)) / glyphs.em[run][1:, None]
        reach = 3 if match[0][0] == "." else 1.1
        follows = (steps.min(axis=1) < 0.1) & (steps[:, 0] + 2 * steps[:, 1] < reach)
        found[run] = np.append(follows, False) | np.append(False, follows)
    return found


def words_and_lines(glyphs: Glyphs, suspect: Mask, graphics: Pixels) -> tuple[Pieces, Pieces]:
    """
    Args:
        suspect: glyphs whose boxes the ink does not bear out.
        graphics: the page without its text, in grey, where rules are looked for.
    """
    is_unspaced = np.array([bool(_UNSPACED.match(char)) for char in glyphs.chars])
    word_of, is_overprinted = _join_glyphs(glyphs, is_unspaced)
    members = _members(word_of)
    texts = ["".join(glyphs.chars[each]) for each in members]
    # The largest glyph in the largest font is the least likely to be an accent or an index.
    rank = glyphs.em + 0.01 * np.sqrt(bounds_area(glyphs.tight))
    main = np.array([each[rank[each].argmax()] for each in members])
    em, baseline = glyphs.em[main], glyphs.origin[main, 1]
    tight = group_bounds(glyphs.tight, word_of)
    boxes = with_margin(tight, baseline, em)

    is_broken = _any(suspect | is_overprinted | _in_column(glyphs, is_unspaced), word_of)
    is_broken |= (tight[:, 3] - tight[:, 1] > _TALLEST_WORD * em) | _collide(tight, em)
    is_math = _any(glyphs.is_math, word_of)
    is_wordlike = np.array([bool(_WORDLIKE.search(text)) for text in texts])
    is_ornament = ~is_wordlike & [not _SIGNS.fullmatch(text) for text in texts]

    spans = group_bounds(_bodies(glyphs), word_of)
    spans[:, 1], spans[:, 3] = baseline - 0.7 * em, baseline
    line_of = _join_words(spans, em, texts, graphics)
    line_boxes = group_bounds(boxes, line_of)
    lengths = np.bincount(word_of)
    line_lengths = np.bincount(line_of, lengths)
    is_formula = np.bincount(line_of, lengths * is_math) > 0.3 * line_lengths
    # Limits, numerators and operators' names are set in the text's font, beside the symbols.
    near, _ = touching(
        grown(line_boxes, np.median(em), 0.3 * np.median(em)), line_boxes[is_formula]
    )
    is_formula[near[line_lengths[near] <= 5]] = True
    is_token = np.array([text.strip(".,") != "" for text in texts]) & ~is_ornament
    is_stray = ~_any(is_token, line_of)

    words_doubtful = is_broken | is_math | ~is_token | is_formula[line_of]
    words_doubtful |= _is_letter_spaced(texts, line_of)
    line_texts = [" ".join(texts[word] for word in each) for each in _members(line_of)]
    lines_doubtful = _any(is_broken, line_of) | is_formula | is_stray
    return Pieces(boxes, texts, words_doubtful), Pieces(line_boxes, line_texts, lines_doubtful)


def _bodies(glyphs: Glyphs) -> Array:
    """Each glyph's advance, from its baseline to the height of a capital."""
    x, y = glyphs.origin.T
    # The pieces of a ligature, and glyphs with replacement text, may not start at their origin.
    left = np.where(abs(x - glyphs.tight[:, 0]) < 0.7 * glyphs.em, x, glyphs.tight[:, 0])
    right = np.maximum(glyphs.loose[:, 2], glyphs.tight[:, 2])
    return np.column_stack([np.minimum(left, right), y - 0.7 * glyphs.em, right, y])


def _join_glyphs(glyphs: Glyphs, is_unspaced: Mask) -> tuple[Indices, Mask]:
    """Each glyph's word, and whether another letter is printed over it.

    It goes by place, since the layer's order and spaces are unreliable, above all right to left.
    """
    bodies = _bodies(glyphs)
    one, other = touching(grown(bodies, _UNSPACED_WORD_GAP * glyphs.em, 0.0), bodies)
    one, other = one[one != other], other[one != other]
    small, large = np.sort([glyphs.em[one], glyphs.em[other]], axis=0)
    shared = shared_bounds(bodies[one], bodies[other])
    ink = shared_bounds(glyphs.tight[one], glyphs.tight[other])
    gap, ink_gap = (shared[:, 0] - shared[:, 2]) / large, (ink[:, 0] - ink[:, 2]) / large
    is_next = abs(one - other) == 1
    is_spaced = is_next & (glyphs.token[one] != glyphs.token[other])
    # An italic's overhang hides part of a space, so one that the layer names may look narrower.
    widest = np.where(is_spaced, 0.06, _WORD_GAP)
    widest[is_unspaced[one] & is_unspaced[other]] = _UNSPACED_WORD_GAP
    is_beside = (shared[:, 3] - shared[:, 1] > 0.28 * small) & (gap < widest)
    is_accent = is_next & (ink_gap < -0.1)
    linked = (is_beside | is_accent) & (large < 2.1 * small)

    areas = bounds_area(glyphs.tight)
    is_letter = np.char.isalnum(glyphs.chars) & (glyphs.chars < "\u0590")
    clash = linked & (bounds_area(ink) > 0.6 * np.minimum(areas[one], areas[other]))
    clash &= is_letter[one] & is_letter[other] & (abs(one - other) > 2)
    clash &= glyphs.chars[one] != glyphs.chars[other]
    is_overprinted = np.isin(np.arange(len(glyphs)), one[clash])
    return linked_groups(len(glyphs), one[linked], other[linked]), is_overprinted


def _join_words(spans: Array, em: Array, texts: list[str], graphics: Pixels) -> Indices:
    """Each word's line."""
    one, other = touching(grown(spans, _JUSTIFIED_GAP * em, 0.0), spans)
    small, large = np.sort([em[one], em[other]], axis=0)
    rise = abs(spans[one, 3] - spans[other, 3])
    in_row = (rise < np.where(small < 0.85 * large, 0.45, 0.25) * large) & (large < 2.1 * small)
    in_row &= spans[one, 0] < spans[other, 0]
    one, other, large = one[in_row], other[in_row], large[in_row]
    order = np.lexsort([spans[other, 0], one])
    nearest = order[np.unique(one[order], return_index=True)[1]]
    one, other = one[nearest], other[nearest]
    gap = (spans[other, 0] - spans[one, 2]) / large[nearest]

    # A tenth of an em of each gap between advances is hidden in the glyphs' side bearings.
    linked = gap < LINE_GAP - 0.05
    row_of = linked_groups(len(spans), one, other)[one]
    is_prose = np.array([bool(_PROSE.search(text)) for text in texts])
    for link in np.flatnonzero(~linked):
        row = row_of == row_of[link]
        if row.sum() >= 3 and is_prose[one[row]].mean() > 0.7:
            # A justified row stretches all of its spaces alike, and those after a stop further.
            stretch = 2.0 if texts[one[link]][-1] in ".,:;?!" else 1.1
            usual = np.median(gap[row])
            is_even = (abs(gap[row] - usual) < 0.03).sum() >= 3
            linked[link] = is_even and gap[link] < stretch * usual
    for link in np.flatnonzero(linked & (gap > 0.2)):
        linked[link] = not _has_rule(graphics, spans[one[link]], spans[other[link]])
    return linked_groups(len(spans), one[linked], other[linked])


def _has_rule(graphics: Pixels, before: Array, after: Array) -> bool:
    """Whether a thin upright line, darker or lighter than its ground, runs between two words."""
    reach = 0.2 * (before[3] - before[1])
    top, bottom = max(int(before[1] - reach), 0), max(int(before[3] + reach), 0)
    strip = graphics[top:bottom, max(int(before[2]) - 2, 0) : max(int(after[0]) + 3, 0)]
    if not strip.size or strip.min() == strip.max():
        return False
    dark, light = strip.max(axis=0).astype(int), strip.min(axis=0).astype(int)
    return bool(max(dark[[0, -1]].min() - dark.min(), light.max() - light[[0, -1]].max()) > 30)


def _in_column(glyphs: Glyphs, is_unspaced: Mask) -> Mask:
    """Upright glyphs that are written downward, and would be joined across their columns."""
    dx, dy = np.diff(glyphs.origin, axis=0).T / glyphs.em[1:]
    is_below = (abs(dx) < 0.5) & (dy > 0.4) & (dy < 1.3) & (is_unspaced[1:] | is_unspaced[:-1])
    return np.append(is_below, False) | np.append(False, is_below)


def _collide(tight: Array, em: Array) -> Mask:
    """Words that lie over one another. A watermark does not spoil the smaller words under it."""
    one, other = touching(tight, tight)
    areas = bounds_area(tight)
    shared = bounds_area(shared_bounds(tight[one], tight[other]))
    clash = (one != other) & (shared > 0.3 * np.minimum(areas[one], areas[other]))
    return np.isin(np.arange(len(tight)), one[clash & (em[other] < 2.5 * em[one])])


def _is_letter_spaced(texts: list[str], line_of: Indices) -> Mask:
    """In a line of mostly lone letters, nothing says where the words end."""
    is_lone = np.array([len(text) == 1 and text.isalpha() for text in texts])
    lone = np.bincount(line_of, is_lone)
    return ((lone >= 3) & (lone > 0.6 * np.bincount(line_of)))[line_of]


def _members(groups: Indices) -> list[Indices]:
    return np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1])


def _any(flags: Mask, groups: Indices) -> Mask:
    return np.bincount(groups, flags) > 0
