"""The rules that every generated label keeps."""

from dataclasses import replace

import numpy as np
import pytest
import shapely

from fen_lasnet_d2.geometry.boxes import bounds, signed_area
from fen_lasnet_d2.synthetic import blocks, forms, printing, tables
from fen_lasnet_d2.synthetic.curves import Arc, Wave, bend
from fen_lasnet_d2.synthetic.fonts import catalogue
from fen_lasnet_d2.synthetic.materials import NO_MATERIALS
from fen_lasnet_d2.synthetic.pens import Pen
from fen_lasnet_d2.synthetic.scenes import generate
from fen_lasnet_d2.synthetic.scripts import LATIN
from fen_lasnet_d2.synthetic.sheets import Sheet
from fen_lasnet_d2.synthetic.studio import Studio

EM = 20


def pen(seed=0, **changes):
    return replace(Pen(np.random.default_rng(seed), catalogue()[0], LATIN, EM), **changes)


def stray_ink(sheet, regions):
    rows, columns = np.nonzero(sheet.ink > 60)
    covered = shapely.union_all([shapely.Polygon(region.polygon) for region in regions])
    return int((~shapely.contains_xy(covered, columns + 0.5, rows + 0.5)).sum())


def set_block(block, seed):
    studio, sheet = Studio(np.random.default_rng(seed), NO_MATERIALS), Sheet(640, 400)
    block(blocks.Column(studio, sheet, studio.author(LATIN), pen(seed), 10, 620), 10)
    return sheet


@pytest.mark.parametrize("manner", ["printed", "typed", "written", "dotted"])
def test_a_word_holds_all_its_ink_with_its_signs(manner):
    sheet = Sheet.around(pen(size=33, manner=manner).line('-4.50 (a), .25 "Quay"'), 12)
    assert [word.text for word in sheet.words] == ["-4.50", "(a),", ".25", '"Quay"']
    assert len(sheet.lines) == 1 and stray_ink(sheet, sheet.words) == 0


def test_a_lone_dash_or_stop_has_a_usable_box():
    sheet = Sheet(200, 60)
    sheet.write(pen().line("- . x"), 20, 40)
    boxes = bounds(np.array([word.polygon for word in sheet.words]))
    assert (boxes[:, 2] - boxes[:, 0] >= 0.35 * EM - 1e-6).all()
    assert (boxes[:, 1] <= boxes[2, 1]).all() and (boxes[:, 3] > 40).all()


def test_a_line_that_would_be_cut_is_not_drawn():
    sheet = Sheet(80, 60)
    sheet.write(pen().line("too long for the sheet"), 5, 40)
    assert not sheet.ink.any() and not sheet.words and not sheet.lines


def test_a_column_runs_down_from_its_top_right():
    sheet = Sheet(80, 160)
    sheet.write_column(pen().column("EXIT", 1), pen(), 40, 20)
    (word,) = sheet.words
    (x0, y0), (x1, y1) = word.polygon[:2]
    assert x0 == x1 == word.polygon[:, 0].max() and y1 - y0 > 3 * EM
    assert stray_ink(sheet, sheet.lines) == 0


def test_right_to_left_words_start_at_the_right_and_keep_their_corners():
    backwards = pen(script=replace(LATIN, right_to_left=True))
    first, second = Sheet.around(backwards.line("12 34"), 5).words
    assert first.text == "12" and first.polygon[0, 0] > second.polygon[0, 0]
    assert first.polygon[1, 0] > first.polygon[0, 0]


@pytest.mark.parametrize("curve", [Arc(110), Arc(-110), Wave(0.012, 0.5, 1)], ids=str)
def test_bent_labels_hold_their_ink_in_pairs_of_points(curve):
    sheet, _ = bend(Sheet.around(pen(size=32).line("Lighthouse keeper"), 8), curve)
    assert sheet.ink.any() and stray_ink(sheet, sheet.words) == stray_ink(sheet, sheet.lines) == 0
    top, bottom = np.split(sheet.lines[0].polygon, 2)
    heights = np.hypot(*(top - bottom[::-1]).T)
    assert len(top) > 4 and np.ptp(heights) < 0.01 and signed_area(sheet.lines[0].polygon) > 0
    assert top[0, 0] < top[-1, 0]


def test_text_that_hardly_bends_keeps_a_quad():
    sheet, _ = bend(Sheet.around(pen().line("Inn"), 4), Arc(2000))
    assert len(sheet.words[0].polygon) == 4


@pytest.mark.parametrize("block", [blocks.paragraph, blocks.codes, blocks.scatter, blocks.vertical])
def test_blocks_of_text_alone_leave_no_ink_unlabelled(block):
    for sheet in (set_block(block, seed) for seed in range(6)):
        assert sheet.words and stray_ink(sheet, sheet.words) == 0


@pytest.mark.parametrize(
    "block", [tables.table, tables.bill, blocks.contents, blocks.listing, forms.fields]
)
def test_lines_of_one_row_are_far_apart_or_have_a_rule_between(block):
    pairs = 0
    for sheet in (set_block(block, seed) for seed in range(15)):
        boxes = bounds(np.array([line.polygon for line in sheet.lines]).reshape(-1, 4, 2))
        for left, top, right, bottom in boxes:
            middle = round((top + bottom) / 2)
            later = boxes[(boxes[:, 0] > left) & (boxes[:, 1] < middle) & (boxes[:, 3] > middle), 0]
            if later.size:
                pairs += 1
                between = sheet.area(right - 1, middle, later.min() + 1, middle + 1)
                assert later.min() - right > EM or between.any()
    assert pairs >= 10


def test_a_watermark_is_dont_care_only_clear_of_other_text():
    sheet, cells = set_block(blocks.scatter, 1), []
    for seed in range(6):
        cells += printing._watermark(Studio(np.random.default_rng(seed), NO_MATERIALS), sheet)[1]
    text = shapely.union_all([shapely.Polygon(line.polygon) for line in sheet.lines])
    assert cells and all(c.ignore and text.disjoint(shapely.Polygon(c.polygon)) for c in cells)


@pytest.mark.parametrize("kind", ["signs", "pages", "crops"])
@pytest.mark.parametrize("size", [(32, 32), (400, 48), (384, 320)])
def test_every_label_is_a_clockwise_outline_within_the_picture(kind, size):
    for scene in (generate(seed, kind, size) for seed in range(8)):
        extent = scene.pixels.shape[1::-1]
        assert (np.array(extent) <= size).all() if kind == "crops" else extent == size
        assert any(w.ignore for w in scene.words) == any(line.ignore for line in scene.lines)
        for polygon in (region.polygon for region in scene.words + scene.lines):
            assert len(polygon) % 2 == 0 and signed_area(polygon) > 0
            assert (polygon > -1).all() and (polygon < np.add(extent, 1)).all()


def test_a_crop_is_one_line_with_little_around_it():
    for scene in (generate(seed, "crops") for seed in range(20)):
        (line,) = scene.lines
        height = np.ptp(line.polygon[:, 1])
        assert scene.pixels.shape[1] - np.ptp(line.polygon[:, 0]) < 4 * height
