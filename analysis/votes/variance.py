"""How uncertain a mean of votes is, when votes that share an item, run or rater are alike.

Each way of grouping the votes gives a cluster-robust variance (CR2; Bell and McCaffrey, 2002).
What that has in excess of a finer grouping is that source's part, and the parts are added
(Cameron, Gelbach and Miller, 2011). The degrees of freedom are Satterthwaite's.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd


class Term(NamedTuple):
    source: str
    variance: float  # with the votes grouped by this source
    null: float  # what that would be if the source made no difference
    freedom: float

    @property
    def excess(self) -> float:
        return self.variance - self.null


@dataclass(frozen=True)
class Sample:
    """Scores, and for each the numbers of its groups."""

    scores: np.ndarray
    units: np.ndarray
    raters: np.ndarray | None
    scenes: np.ndarray | None = None
    runs: Sequence[np.ndarray] = ()

    @classmethod
    def of(cls, votes: pd.DataFrame, scores: object = None) -> "Sample":
        runs = [
            votes[name].cat.codes.to_numpy() for name in ("run", "run_a", "run_b") if name in votes
        ]
        units, raters, scenes = (votes[name].to_numpy() for name in ("unit", "who", "scene"))
        return cls(
            np.asarray(votes["said"] if scores is None else scores, float),
            units,
            raters,
            scenes,
            runs,
        )

    def scored(self, scores: np.ndarray) -> "Sample":
        return replace(self, scores=np.asarray(scores, float))


@dataclass(frozen=True)
class Spread:
    independent: float  # the variance if every vote stood alone
    base: float  # and if every item did
    base_freedom: float
    terms: Sequence[Term]

    def total(self) -> tuple[float, float]:
        """The variance, never below that of the items alone, and its degrees of freedom."""
        base = max(self.base, self.independent)
        variance = base + max(0, sum(term.excess for term in self.terms))
        fewest = min([self.base_freedom, *(term.freedom for term in self.terms)])
        # A source whose excess is estimated at nothing still leaves that estimate in doubt.
        doubt = sum(max(t.variance, t.null) ** 2 / t.freedom for t in self.terms)
        doubt += base**2 / self.base_freedom
        return variance, max(fewest, variance**2 / doubt) if doubt else fewest


class _Sums(NamedTuple):
    groups: np.ndarray
    sums: np.ndarray
    sizes: np.ndarray

    @property
    def variance(self) -> float:
        return float(self.sums @ self.sums)


def effective_freedom(sizes: np.ndarray) -> float:
    """A few large groups among many small ones tell less than their number suggests."""
    return max(1.0, sizes.sum() ** 2 / np.square(sizes, dtype=float).sum() - 1)


def spread_of(*parts: tuple[float, Sample]) -> Spread:
    """Of the weighted sum of these samples' means. Each needs two or more scores."""
    independent = base = doubt = 0.0
    terms: list[Term] = []
    shared: dict[str, list[tuple[_Sums, float]]] = {"raters": [], "prompts": []}
    for weight, sample in parts:
        count = len(sample.scores)
        residuals = weight * (sample.scores - sample.scores.mean()) / count
        alone = residuals @ residuals * count / (count - 1)
        units = _sums(residuals, sample.units)
        by_unit = units.variance if units else alone
        independent, base = independent + alone, base + by_unit
        doubt += weight**2 / (effective_freedom(units.sizes) if units else count - 1)
        for runs in filter(None, (_sums(residuals, runs) for runs in sample.runs)):
            terms.append(Term("runs", runs.variance, by_unit, effective_freedom(runs.sizes)))
        for source, groups, null in (
            ("raters", sample.raters, alone),
            ("prompts", sample.scenes, by_unit),
        ):
            if groups is not None and (sums := _sums(residuals, groups)):
                shared[source].append((sums, null))

    finest = {
        "raters": sum(len(s.scores) for _, s in parts),
        "prompts": sum(len(pd.unique(s.units)) for _, s in parts),
    }
    for source, found in shared.items():
        if found and len((joined := _join([sums for sums, _ in found])).groups) < finest[source]:
            null = sum(null for _, null in found)
            terms.append(Term(source, joined.variance, null, effective_freedom(joined.sizes)))
    return Spread(independent, base, sum(weight**2 for weight, _ in parts) / doubt, terms)


def _sums(residuals: np.ndarray, groups: np.ndarray) -> _Sums | None:
    """None if there is one group alone, which shows nothing of how groups differ."""
    codes, names = pd.factorize(groups)
    if len(names) < 2:
        return None
    sizes = np.bincount(codes)
    return _Sums(names, np.bincount(codes, residuals) / np.sqrt(1 - sizes / len(codes)), sizes)


def _join(parts: list[_Sums]) -> _Sums:
    if len(parts) == 1:
        return parts[0]
    groups, sums, sizes = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
    codes, names = pd.factorize(groups)
    return _Sums(names, np.bincount(codes, sums), np.bincount(codes, sizes))
