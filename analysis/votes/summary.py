"""The rows of `summary.csv`."""

import math
from typing import NamedTuple

import pandas as pd

from analysis.votes.intervals import share_interval


class Statistic(NamedTuple):
    statistic: str
    subject: str
    value: float
    low: float
    high: float
    n: int
    method: str


def plain_share(statistic: str, subject: str, hits: pd.Series) -> Statistic:
    """A share of closed items."""
    if hits.empty:
        method = "not defined: no item is closed yet"
    else:
        method = "share of closed items; descriptive, with no interval"
    return Statistic(statistic, subject, hits.mean(), math.nan, math.nan, len(hits), method)


def clustered_share(
    statistic: str, subject: str, scores: pd.Series, votes: pd.DataFrame, run_columns: list[str]
) -> Statistic:
    """A share of primary answers, with an interval that allows for items, raters and runs."""
    low = high = math.nan
    method = "share of primary answers; "
    if votes["item"].nunique() < 2 or votes["rater"].nunique() < 2:
        method += "an interval needs two items and two raters"
    else:
        runs = [column for column in run_columns if votes[column].nunique() > 1]
        groupings = [votes[column] for column in ("item", "rater", *runs)]
        low, high = share_interval(scores.to_numpy(dtype=float), groupings)
        method += f"95% Wilson interval, jackknifed over items, raters{' and runs' * bool(runs)}"
        if len(runs) < len(run_columns):
            method += "; a model with one run speaks for that checkpoint only"
    return Statistic(statistic, subject, scores.mean(), low, high, len(scores), method)
