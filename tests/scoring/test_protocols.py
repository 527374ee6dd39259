import tracemalloc

import numpy as np
import pytest
import shapely
from helpers import ROOT, python
from hypothesis import given
from hypothesis import strategies as st

from fen_lasnet_d2.formats.annotations import Region
from fen_lasnet_d2.geometry.boxes import boxes_to_quads
from fen_lasnet_d2.scoring.protocols import PROTOCOLS, matcher
from fen_lasnet_d2.scoring.tally import Tally

OFFICIAL = ROOT.parent / "shared/protocols"


def box(left, right, ignore=False):
    return Region(np.array([[left, 0], [right, 0], [right, 9], [left, 9]], float), ignore=ignore)


@pytest.mark.skipif(not OFFICIAL.is_dir(), reason="the official results are not at hand")
def test_every_image_equals_the_official_scripts():
    run = python(ROOT / "benchmarks/official_scores.py", OFFICIAL)
    assert (run.returncode, run.stdout.count(": 0 of")) == (0, 3), run.stdout + run.stderr


@given(st.integers(0, 10_000))
def test_iou_protocol_equals_a_plain_loop(seed):
    rng = np.random.default_rng(seed)
    boxes = rng.uniform((0, 0, 30, 15, -20), (60, 30, 50, 25, 20), (rng.integers(0, 14), 5))
    regions = [Region(quad, ignore=rng.random() < 0.2) for quad in boxes_to_quads(boxes)]
    truths, found = regions[::2], regions[1::2]
    ignored = [shapely.Polygon(each.polygon) for each in truths if each.ignore]
    cared = [shapely.Polygon(each.polygon) for each in truths if not each.ignore]
    free = [shapely.Polygon(each.polygon) for each in found]
    free = [d for d in free if all((d & region).area <= d.area / 2 for region in ignored)]
    counted = len(free)
    for truth in cared:
        for guess in free:
            if (truth & guess).area / (truth | guess).area > 0.5:
                free.remove(guess)
                break
    hits = counted - len(free)
    assert Tally.of([matcher("iou")(truths, found)]) == Tally(hits, hits, len(cared), counted)


@pytest.mark.parametrize("protocol", ["deteval", "icdar2013"])
@pytest.mark.parametrize(
    ("truths", "found", "wanted"),
    [
        ([box(0, 99)], [box(0, 79)], Tally(1, 1, 1, 1)),
        ([box(0, 99)], [box(0, 78)], Tally(0, 0, 1, 1)),
        ([box(0, 99)], [box(0, 49), box(50, 99)], Tally(0.8, 1.6, 1, 2)),
        ([box(0, 34), box(65, 99)], [box(0, 99)], Tally(2, 1, 2, 1)),
        ([box(0, 99, ignore=True)], [box(0, 49)], Tally(0, 0, 0, 0)),
        ([], [box(0, 49)], Tally(0, 0, 0, 1)),
        ([box(0, 49)], [], Tally(0, 0, 1, 0)),
    ],
)
def test_matches_splits_and_merges(protocol, truths, found, wanted):
    assert Tally.of([matcher(protocol)(truths, found)]) == wanted


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_curved_text_is_scored_by_its_polygon(protocol):
    turn = np.linspace(np.pi, 2 * np.pi, 9)
    arc = np.column_stack([np.cos(turn), np.sin(turn)])
    arch = Region(np.concatenate([100 * arc, 85 * arc[::-1]]))
    shifted = Region(arch.polygon + 0.5, extra={"quad": arch.quad()})
    assert Tally.of([matcher(protocol)([arch], [shifted])]).hmean == 1
    assert Tally.of([matcher(protocol)([arch], [Region(arch.quad())])]).hmean == 0


def test_deteval_of_a_crowded_image_takes_little_memory():
    words = [Region(box(0, 20).polygon + np.multiply(divmod(n, 100), 30)) for n in range(10_000)]
    tracemalloc.start()
    outcome = matcher("deteval")(words, words)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert Tally.of([outcome]).hmean == 1 and peak < 20e6
