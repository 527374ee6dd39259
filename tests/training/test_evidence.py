import numpy as np
import pytest

from fen_lasnet_d2.scoring.tally import Outcome, Tally
from fen_lasnet_d2.training.evidence import compare


def outcome(found, false):
    credits = np.r_[np.ones(int(sum(found))), np.zeros(false)]
    return Outcome(np.array(found, float), credits, np.ones(len(found), bool), credits > -1)


def test_the_figures_are_those_of_the_protocol():
    before, after = (
        [outcome([1, 0, 0], 2), outcome([1], 0)],
        [outcome([0, 1, 1], 1), outcome([1], 0)],
    )
    scores = compare(before, after)
    assert scores[:2] == pytest.approx((Tally.of(before).hmean, Tally.of(after).hmean))


def test_a_word_or_two_is_no_evidence_and_the_same_gain_on_many_images_is():
    before, after = [outcome([1, 1, 1, 1, 0], 1)], [outcome([1, 1, 1, 1, 0], 0)]
    few, many = compare(before * 2, after * 2), compare(before * 40, after * 40)
    assert few.after - few.before > 0.08 and few.interval[0] < 0 and few.chance_of_gain < 0.9
    assert many.interval[0] > 0.04 and many.chance_of_gain > 0.99


def test_equal_models_are_rarely_told_apart():
    rng = np.random.default_rng(0)

    def results():
        return [outcome(rng.random(6) < 0.8, rng.poisson(1)) for _ in range(6)]

    assert (
        np.mean([compare(results(), results()).chance_of_gain >= 0.99 for _ in range(100)]) < 0.03
    )
