import numpy as np
import pytest

from fen_lasnet_d2.data.photometric import _streak, spoil_photo


@pytest.mark.parametrize("radians", np.linspace(0, np.pi, 7))
@pytest.mark.parametrize("length", [1.6, 4, 9.5])
def test_a_smear_leaves_text_where_its_label_is(length, radians):
    weights = _streak(length, radians)
    assert weights.sum() == pytest.approx(1) and weights.max() < 0.7
    np.testing.assert_allclose(weights, weights[::-1, ::-1], atol=1e-6)


def test_spoilt_text_stays_darker_than_its_ground():
    stripes = np.full((64, 96, 3), 210, np.uint8)
    stripes[:, np.arange(96) // 8 % 2 == 0] = 50
    spoilt = [spoil_photo(np.random.default_rng(seed), stripes, 40) for seed in range(200)]
    contrasts = [each[:, 12::16].mean() - each[:, 4::16].mean() for each in spoilt]
    assert 10 < min(contrasts) < 50 and max(contrasts) >= 160
