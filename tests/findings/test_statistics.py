import numpy as np
import pytest

from aspectlite.findings.statistics import Share, beyond_chance, chance_of_gap, corrected


# Newcombe (1998), "Two-sided confidence intervals for the single proportion", method 3.
@pytest.mark.parametrize(
    ("count", "total", "low", "high"),
    [(81, 263, 0.2553, 0.3662), (15, 148, 0.0624, 0.1605), (0, 20, 0, 0.1611), (1, 29, 0.0061, 0.1718)],
)
def test_wilsons_interval_has_the_published_ends(count, total, low, high):
    share = Share(count, total)
    assert (share.low, share.high) == pytest.approx((low, high), abs=5e-5)


def test_joined_intervals_have_the_published_ends():
    """Newcombe's (1998) interval for 56/70 less 48/80 is 0.0524 to 0.3339. One less a rate is a rate too."""
    half = 10**9
    estimate = corrected(Share(half, 2 * half), Share(56, 70), Share(80 - 48, 80))
    assert (2 * estimate.low - 1, 2 * estimate.high - 1) == pytest.approx((0.0524, 0.3339), abs=5e-5)


def test_fishers_lady_tasting_tea():
    assert chance_of_gap(Share(0, 4), Share(4, 4)) == pytest.approx(2 / 70)
    assert chance_of_gap(Share(3, 4), Share(1, 4)) == pytest.approx(2 * 17 / 70)


def test_holms_method_stops_at_the_first_test_that_fails():
    assert beyond_chance([0.04, 0.012, 0.03, 0.016], 0.05) == [1, 3]


@pytest.mark.parametrize(
    ("share", "recall", "false_alarms"), [(0.2, 0.6, 0.02), (0.05, 0.9, 0.1), (0.3, 0.5, 0.5)]
)
def test_a_corrected_interval_holds_the_truth_and_is_no_wider_than_the_samples(share, recall, false_alarms):
    chance, held = np.random.default_rng(0), []
    truth = chance.random(2_000) < share
    model = chance.random(2_000) < np.where(truth, recall, false_alarms)
    for _ in range(400):
        sample = chance.choice(2_000, 100, replace=False)
        rates = (
            Share(int(truth[sample][side].sum()), int(side.sum())) for side in (model[sample], ~model[sample])
        )
        estimate, alone = (
            corrected(Share(int(model.sum()), 2_000), *rates),
            Share(int(truth[sample].sum()), 100),
        )
        assert estimate.high - estimate.low <= alone.high - alone.low + 1e-12
        held.append(estimate.low <= truth.mean() <= estimate.high)
    assert np.mean(held) >= 0.9


def test_checking_every_review_leaves_no_doubt():
    assert corrected(Share(10, 50), Share(8, 10), Share(3, 40)) == (0.22, 0.22, 0.22)
