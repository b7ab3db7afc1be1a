"""A 95% interval for a share of votes that are not independent of one another."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import stats

CONFIDENCE = 0.95


def share_interval(scores: np.ndarray, groupings: Sequence[pd.Series]) -> tuple[float, float]:
    """Interval for the mean of scores in [0, 1], where votes in a group may be alike.

    Each grouping (items, raters, runs) needs two or more groups. It adds the excess of its
    leave-one-group-out jackknife variance over the variance of independent votes. The degrees
    of freedom are Satterthwaite's. The bounds are Wilson's at the effective number of votes,
    so they stay within [0, 1], and apart when all votes agree.
    """
    share = scores.mean()
    independent = scores.var(ddof=1) / len(scores)
    variances, freedoms = np.array([_jackknife(scores, groups) for groups in groupings]).T
    variance = independent + (variances - independent).clip(min=0).sum()
    if np.ptp(scores) > 0:
        effective_votes = share * (1 - share) / variance
        # A grouping whose excess is estimated at nothing still leaves that estimate in doubt.
        doubt = np.sum(np.maximum(variances, independent) ** 2 / freedoms)
        freedom = max(freedoms.min(), variance**2 / doubt)
    else:
        # Unanimous votes say nothing of how alike a group is, so count each group once.
        effective_votes, freedom = freedoms.min() + 1, np.inf
    return _wilson(share, effective_votes, stats.t.ppf((1 + CONFIDENCE) / 2, freedom))


def _jackknife(scores: np.ndarray, groups: pd.Series) -> tuple[float, float]:
    """The variance of the mean from leaving out each group, and its degrees of freedom."""
    codes, _ = pd.factorize(groups)
    sizes, sums = np.bincount(codes), np.bincount(codes, weights=scores)
    means_without = (scores.sum() - sums) / (len(scores) - sizes)
    variance = (len(sizes) - 1) / len(sizes) * np.square(means_without - scores.mean()).sum()
    # A few large groups among many small ones tell less than their number suggests.
    effective_groups = sizes.sum() ** 2 / np.square(sizes).sum()
    return variance, max(1.0, effective_groups - 1)


def _wilson(share: float, votes: float, quantile: float) -> tuple[float, float]:
    pull = quantile**2 / votes
    centre = (share + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return max(0.0, centre - reach), min(1.0, centre + reach)
