"""Rank a comparison's models, with intervals that allow for items, raters and runs."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from analysis.votes.bradley_terry import LEFT, RIGHT, TIE, Fit, fit_strengths, links
from analysis.votes.coding import codes, primary
from analysis.votes.estimates import Estimate, not_defined, student
from analysis.votes.summary import Statistic
from analysis.votes.variance import Spread, Term, effective_freedom

PRIOR_DEVIATION = 2.0
MODEL = "Bradley-Terry with Davidson's ties"
Outcomes = tuple[np.ndarray, np.ndarray, np.ndarray]


def outcomes_of(votes: pd.DataFrame) -> Outcomes:
    choice = votes["choice"]
    outcomes = np.select([choice == "left", choice == "right"], [LEFT, RIGHT], TIE)
    return codes(votes["left"]), codes(votes["right"]), outcomes


def ranking_statistics(votes: pd.DataFrame) -> Iterator[Statistic]:
    cast = primary(votes)
    names, (left, right, outcomes) = cast["left"].cat.categories, outcomes_of(cast)
    weak, strong = (links(len(names), left, right, outcomes, kind) for kind in ("weak", "strong"))
    seen = np.bincount(np.concatenate([left, right]), minlength=len(names))

    # Votes between groups of which one never loses have no finite fit, and tell nothing else.
    inside = strong[left] == strong[right]
    fit, no_side = _best_fit(len(names), (left[inside], right[inside], outcomes[inside]))
    found = _estimates(fit, cast[inside]) if fit else []
    if fit and inside.all():
        strengths = [replace(one, n=int(n)) for one, n in zip(found, seen, strict=False)]
    else:
        strengths = _shrunk(names, (left, right, outcomes), seen)
    apart = len(set(weak[seen > 0])) > 1
    for code in np.flatnonzero(seen).tolist():
        note = f"; {MODEL}, on a natural-log scale with mean 0"
        if apart:
            group = ", ".join(names[weak == weak[code]])
            note += f"; among {group} only: not defined against models that no comparison links"
        yield Statistic(
            "strength", names[code], strengths[code], note, (names[code], str(weak[code]))
        )

    side = found[-2] if fit and fit.side else not_defined(no_side)
    yield Statistic("left_effect", "all", side, f"; {MODEL}, as log-odds")
    tie = not_defined("no vote is a tie" if TIE not in outcomes else "it has no finite estimate")
    if fit and fit.ties:
        log = found[-1]
        value, low, high = (
            float(np.exp(np.minimum(700, x))) for x in (log.value, log.low, log.high)
        )
        tie = replace(log, value=value, low=low, high=high)
    yield Statistic("tie_parameter", "all", tie, f"; {MODEL}")


def _best_fit(models: int, votes: Outcomes) -> tuple[Fit | None, str]:
    """With a side effect if the votes show one, or else with the reason why they do not."""
    left, right, _ = votes
    if not len(left):
        return None, "one model wins every vote of its pair"
    shown = np.zeros((models, models), bool)
    shown[left, right] = True
    reason = "no pair was shown both ways round"
    if (shown & shown.T).any():
        if fit := fit_strengths(models, *votes, side=True):
            return fit, ""
        reason = "it has no finite estimate"
    return fit_strengths(models, *votes, side=False), reason


def _shrunk(names: pd.Index, votes: Outcomes, seen: np.ndarray) -> list[Estimate]:
    left, right, outcomes = votes
    fit = fit_strengths(len(names), *votes, side=False, prior_precision=PRIOR_DEVIATION**-2)
    losers = {*right[outcomes == LEFT], *left[outcomes == RIGHT]}
    winners = {*left[outcomes == LEFT], *right[outcomes == RIGHT]}
    causes = [f"{names[code]} is unbeaten" for code in sorted(winners - losers)]
    causes += [f"{names[code]} never wins" for code in sorted(losers - winners)]
    cause = ", ".join(causes[:4]) or (
        "every vote is a tie" if not winners else "a group is unbeaten"
    )
    method = (
        f"maximum likelihood and interval not defined: {cause}; "
        f"shrunk by a normal prior of deviation {PRIOR_DEVIATION:g}"
    )
    values = fit.parameters if fit else np.full(len(names), np.nan)
    return [Estimate(float(value), int(n), method) for value, n in zip(values, seen, strict=False)]


def _estimates(fit: Fit, votes: pd.DataFrame) -> list[Estimate]:
    """The sandwich form of `variance.py`, for every parameter at once."""
    if votes["who"].nunique() < 2:
        lone = "interval not defined: there is one rater"
        return [Estimate(float(value), len(votes), lone) for value in fit.parameters]
    left, right, outcomes = outcomes_of(votes)
    scores = fit.scores(left, right, outcomes)

    def grouped(
        groups: np.ndarray, rows: np.ndarray | slice = slice(None)
    ) -> tuple[np.ndarray, np.ndarray]:
        group = pd.factorize(groups)[0]
        sizes = np.bincount(group)
        weights = 1 / np.sqrt(1 - sizes / len(group)) if len(sizes) > 1 else np.ones(1)
        sums = sparse.csr_array((weights[group], (group, np.arange(len(group))))) @ scores[rows]
        return np.einsum(
            "ij,ij->i", fit.covariance @ (sums.T @ sums).toarray(), fit.covariance
        ), sizes

    units, alone = votes["unit"].to_numpy(), fit.covariance.diagonal()
    by_unit, unit_sizes = grouped(units)
    terms = []
    for source, column, null, finest in (
        ("raters", "who", alone, len(votes)),
        ("prompts", "scene", by_unit, len(unit_sizes)),
    ):
        variance, sizes = grouped(votes[column].to_numpy())
        if 1 < len(sizes) < finest:
            terms.append((source, variance, null, effective_freedom(sizes)))
    model_a, runs_a, runs_b = (codes(votes[name]) for name in ("model_a", "run_a", "run_b"))
    for model in np.unique(np.concatenate([left, right])):
        rows = np.flatnonzero((left == model) | (right == model))
        variance, sizes = grouped(
            np.where(model_a[rows] == model, runs_a[rows], runs_b[rows]), rows
        )
        if len(sizes) > 1:
            terms.append(
                ("runs", variance, grouped(units[rows], rows)[0], effective_freedom(sizes))
            )

    freedom = effective_freedom(unit_sizes) if len(unit_sizes) > 1 else len(votes) - 1
    return [
        student(
            float(value),
            len(votes),
            Spread(
                alone[k],
                by_unit[k],
                freedom,
                [Term(s, v[k], null[k], f) for s, v, null, f in terms],
            ),
        )
        for k, value in enumerate(fit.parameters)
    ]
