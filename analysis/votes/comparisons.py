"""Who is preferred to whom, pair by pair."""

from collections.abc import Iterator

import pandas as pd

from analysis.votes import estimates
from analysis.votes.coding import FOR_A, FOR_B, FOR_NEITHER, primary
from analysis.votes.estimates import Estimate
from analysis.votes.summary import Statistic, holm, run_note
from analysis.votes.variance import Sample
from analysis.votes.verdicts import UNDECIDED

PAIR = ["model_a", "model_b"]
NEEDED = ["said", "score", "unit", "who", "scene", "run_a", "run_b", *PAIR]


def pair_statistics(votes: pd.DataFrame, decided: pd.DataFrame) -> Iterator[Statistic]:
    closed = decided.loc[decided["item_closed"], [*NEEDED, "answers"]]
    closed_rows = closed.groupby(PAIR, observed=True).indices
    shares = []
    for (a, b), cast in primary(votes)[NEEDED].groupby(PAIR, observed=True):
        about, subject = (str(a), str(b)), f"{a} vs {b}"
        sample, note = Sample.of(cast), run_note(cast["run_a"], cast["run_b"])
        estimate = estimates.share((1, sample.scored(cast["score"].to_numpy())))
        shares.append(Statistic("vote_share", subject, estimate, note, about))
        yield shares[-1]

        items = closed.iloc[closed_rows.get((a, b), [])]
        verdicts = Sample.of(items)
        for name, side in (("majority_share", FOR_A), ("majority_loss_share", FOR_B)):
            estimate = estimates.majority_share(
                verdicts.scored(verdicts.scores == side),
                sample.scored(sample.scores == side),
                raters_each(items),
            )
            yield Statistic(name, subject, estimate, note, about)
        for name, side in (("majority_equal_share", FOR_NEITHER), ("no_majority_share", UNDECIDED)):
            yield Statistic(name, subject, described(verdicts.scores == side), about=about)
    yield from holm(shares)


def raters_each(decided: pd.DataFrame) -> int:
    """The up-to-three rule decides as three raters would."""
    usual = round(decided["answers"].mean()) if len(decided) else 3
    return 3 if usual == 2 else usual


def described(hits: object) -> Estimate:
    series = pd.Series(hits)
    if series.empty:
        return estimates.not_defined("no item is closed yet")
    return Estimate(float(series.mean()), len(series), "share of closed items, with no interval")
