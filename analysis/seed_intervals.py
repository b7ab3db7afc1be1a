"""Means over training seeds, with their intervals."""

import pandas as pd
from scipy import stats


def means_over_seeds(runs: pd.DataFrame, by: list[str], figures: list[str]) -> pd.DataFrame:
    """Student's 95% interval for each group and figure. One run has none."""
    values = runs.melt(by, figures, var_name="statistic")
    groups = values.groupby([*by, "statistic"], sort=False)["value"]
    table = groups.agg(value="mean", error="sem", runs="count").reset_index()
    reach = table.pop("error") * stats.t.ppf(0.975, table["runs"] - 1)
    table.insert(len(by) + 2, "low", table["value"] - reach)
    table.insert(len(by) + 3, "high", table["value"] + reach)
    return table
