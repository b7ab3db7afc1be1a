"""Shares, means and differences, each with a 95% interval and a test that agrees with it."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import special, stats

from analysis.votes.variance import Sample, Spread, spread_of

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Estimate:
    value: float
    n: int
    method: str
    low: float = math.nan
    high: float = math.nan
    p: float = math.nan  # against a half for a share, and against 0 for a difference
    error: float = math.nan


def not_defined(reason: str, n: int = 0) -> Estimate:
    return Estimate(math.nan, n, f"not defined: {reason}")


def quantile(freedom: float, confidence: float = CONFIDENCE) -> float:
    return float(special.stdtrit(freedom, (1 + confidence) / 2))


def share(*parts: tuple[float, Sample]) -> Estimate:
    """A weighted mean of scores in [0, 1], with weights that add up to 1.

    The interval is Wilson's at the effective number of votes, so it stays within [0, 1].
    """
    return _lacking(parts) or _wilson(_value(parts), parts, spread_of(*parts))


def majority_share(verdicts: Sample, votes: Sample, raters_each: int) -> Estimate:
    """The share of closed items with some verdict. `votes` scores the primary answers for it.

    A verdict has no one rater, so the raters' part of the variance is taken from the votes,
    times the square of how fast a majority moves with them.
    """
    if not len(verdicts.scores):
        return not_defined("no item is closed yet")
    parts = ((1.0, replace(verdicts, raters=None)),)
    if lacking := _lacking(parts) or _lacking(((1.0, votes),)):
        return replace(lacking, value=_value(parts), n=len(verdicts.scores))
    spread = spread_of(*parts)
    slope = raters_each * stats.binom.pmf(raters_each // 2, raters_each - 1, votes.scores.mean())
    raters = [
        term._replace(variance=slope**2 * term.variance, null=slope**2 * term.null)
        for term in spread_of((1.0, replace(votes, runs=(), scenes=None))).terms
    ]
    return _wilson(_value(parts), parts, replace(spread, terms=[*spread.terms, *raters]))


def mean(sample: Sample) -> Estimate:
    parts = ((1.0, sample),)
    return _lacking(parts) or student(_value(parts), len(sample.scores), spread_of(*parts))


def difference(a: Sample, b: Sample, *, of_shares: bool) -> Estimate:
    return contrast((1.0, a), (-1.0, b), of_shares=of_shares)


def contrast(*parts: tuple[float, Sample], of_shares: bool) -> Estimate:
    """A weighted sum of means, tested against 0."""
    if lacking := _lacking(parts):
        return lacking
    spread = spread_of(*parts)
    if of_shares:
        # As in Agresti and Caffo (2000), shares of 0 or 1 are not taken for certainty.
        floor = sum((weight / (len(np.unique(one.units)) + 2)) ** 2 for weight, one in parts)
        spread = replace(spread, base=max(spread.base, spread.independent) + floor)
    estimate = student(_value(parts), sum(len(one.scores) for _, one in parts), spread)
    if not of_shares:
        return estimate
    return replace(estimate, low=max(-1, estimate.low), high=min(1, estimate.high))


def student(value: float, n: int, spread: Spread) -> Estimate:
    variance, freedom = spread.total()
    if variance <= 1e-24:
        return Estimate(value, n, "interval not defined: the answers do not vary")
    error = math.sqrt(variance)
    reach, p = quantile(freedom) * error, 2 * special.stdtr(freedom, -abs(value) / error)
    return Estimate(value, n, _method("t", spread), value - reach, value + reach, p, error)


def _wilson(value: float, parts: tuple[tuple[float, Sample], ...], spread: Spread) -> Estimate:
    variance, freedom = spread.total()
    if variance > 1e-24 and 0 < value < 1:
        votes = value * (1 - value) / variance
    else:
        # Unanimous votes have no variance. Each item counts once, and few groups still widen it.
        votes = sum(len(np.unique(sample.units)) for _, sample in parts)
    pull = quantile(freedom) ** 2 / votes
    centre = (value + pull / 2) / (1 + pull)
    reach = math.sqrt(max(0, pull * value * (1 - value)) + pull**2 / 4) / (1 + pull)
    p = 2 * special.stdtr(freedom, -abs(value - 0.5) * math.sqrt(4 * votes))
    n = sum(len(sample.scores) for _, sample in parts)
    low, high = max(0.0, centre - reach), min(1.0, centre + reach)
    return Estimate(value, n, _method("Wilson", spread), low, high, p, math.sqrt(variance))


def _value(parts: tuple[tuple[float, Sample], ...]) -> float:
    return float(sum(weight * sample.scores.mean() for weight, sample in parts))


def _lacking(parts: tuple[tuple[float, Sample], ...]) -> Estimate | None:
    """What can be said when the votes allow no interval."""
    sizes = [len(sample.scores) for _, sample in parts]
    if not all(sizes):
        return not_defined("there are no answers")
    if any(s.raters is not None and s.raters.min() == s.raters.max() for _, s in parts):
        return Estimate(_value(parts), sum(sizes), "interval not defined: there is one rater")
    if min(sizes) < 2:
        return Estimate(_value(parts), sum(sizes), "interval not defined: there is one item")
    return None


def _method(interval: str, spread: Spread) -> str:
    sources = ", ".join(["items", *sorted({term.source for term in spread.terms})])
    return f"95% {interval} interval allowing for {sources}"
