import pandas as pd
import pytest

from analysis.seed_intervals import means_over_seeds


def test_three_seeds_by_hand_and_one_seed_without_an_interval():
    runs = pd.DataFrame({"method": list("aaab"), "x": [1.0, 2, 3, 5]})
    three, one = means_over_seeds(runs, ["method"], ["x"]).to_dict("records")
    reach = 4.302653 / 3**0.5
    assert [three[key] for key in ("value", "low", "high", "runs")] == pytest.approx(
        [2, 2 - reach, 2 + reach, 3]
    )
    assert one["value"] == 5
    assert pd.isna(one["low"])
