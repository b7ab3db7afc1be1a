"""What comparisons and questionnaires share: which rows count, and the majority among them."""

import pandas as pd

from analysis.votes.rule import verdict

OPEN = "open"
CLOSED = "closed"


def primary_only(answers: pd.DataFrame) -> pd.DataFrame:
    """Leave out tiebreaks: only contested items have one, which would bias any share of votes."""
    return answers[answers["counted"] & ~answers["tiebreak"]]


def decide(
    answers: pd.DataFrame, *, by: list[str], facts: list[str], totals: list[str]
) -> pd.DataFrame:
    """One row per group of counted answers. An item that is still open has no verdict."""
    groups = answers[answers["counted"]].groupby(by, sort=False)
    closed = groups["item_closed"].all()
    table = groups[facts].first()
    table["status"] = closed.map({True: CLOSED, False: OPEN})
    table["verdict"] = groups["answer"].agg(lambda said: verdict(said.tolist())).where(closed, "")
    table[totals] = groups[totals].sum()
    return table.reset_index()
