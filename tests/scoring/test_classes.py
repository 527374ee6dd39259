import numpy as np
import pytest

from fen_lasnet_d2.formats.annotations import Region
from fen_lasnet_d2.scoring.classes import share_classes, tally_by_class, within_classes
from fen_lasnet_d2.scoring.protocols import PROTOCOLS, matcher
from fen_lasnet_d2.scoring.tally import Tally


def word(row, category, ignore=False):
    corners = np.array([[0, 0], [50, 0], [50, 9], [0, 9]], float) + np.array([0, 20 * row])
    return Region(corners, ignore=ignore, category=category)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_hit_needs_the_class_and_dont_care_holds_for_all(protocol):
    truths = [word(0, "price"), word(1, "price"), word(2, "name"), word(3, "name", ignore=True)]
    found = [word(3, "price"), word(2, "name"), word(1, "name"), word(0, "price")]
    assert tally_by_class([truths], [found], matcher(protocol)) == {
        "name": Tally(1, 1, 1, 2),
        "price": Tally(1, 1, 2, 1),
    }
    outcome = within_classes(matcher(protocol))(truths, found)
    assert outcome.recall_credits.tolist() == [1, 0, 1, 0]
    assert Tally.of([outcome]) == Tally(2, 2, 3, 3)


@pytest.mark.parametrize(("theirs", "shared"), [("price", True), ("", False), ("0", False)])
def test_classes_count_only_where_both_sides_name_them(theirs, shared):
    assert share_classes([[word(0, "price"), word(1, "name")]], [[word(0, theirs)]]) == shared
