import numpy as np
import pandas as pd
import pytest

from analysis.votes.intervals import share_interval


def simulated_votes(rng, runs, run_spread, rater_spread, items=100, raters=12):
    """Two simulated raters an item, between two models that are equally good."""
    item = np.repeat(np.arange(items), 2)
    run_a, run_b = (rng.permutation(items)[item] % runs for _ in range(2))
    rater = rng.integers(raters, size=len(item))
    logits = (
        rng.normal(0, run_spread, runs)[run_a]
        - rng.normal(0, run_spread, runs)[run_b]
        + rng.normal(0, 1, items)[item]
        + rng.normal(0, rater_spread, raters)[rater]
    )
    scores = (rng.logistic(size=len(item)) < logits).astype(float)
    return scores, [pd.Series(groups) for groups in (item, rater, run_a, run_b)]


@pytest.mark.parametrize("runs", [3, 10])
@pytest.mark.parametrize(("run_spread", "rater_spread"), [(0, 0), (0.7, 0), (0.7, 0.7)])
def test_the_interval_covers_the_truth_when_runs_and_raters_differ(runs, run_spread, rater_spread):
    rng = np.random.default_rng(0)
    low, high = np.array(
        [share_interval(*simulated_votes(rng, runs, run_spread, rater_spread)) for _ in range(300)]
    ).T
    assert np.mean((low <= 0.5) & (high >= 0.5)) >= 0.92
    assert np.median(high - low) < (0.45 if runs == 10 else 0.75)


def test_unanimous_votes_are_not_taken_for_certainty():
    low, high = share_interval(np.ones(20), [pd.Series(range(20)), pd.Series([0, 1] * 10)])
    assert 0 < low < 0.5
    assert high == pytest.approx(1)
