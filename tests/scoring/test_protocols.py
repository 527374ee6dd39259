import numpy as np
import pytest
import shapely
from helpers import ROOT, python
from hypothesis import given
from hypothesis import strategies as st

from fen_lasnet_d2.formats.annotations import Region
from fen_lasnet_d2.geometry.boxes import boxes_to_quads
from fen_lasnet_d2.scoring.protocols import matcher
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
