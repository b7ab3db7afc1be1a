"""How often each rater agrees with the others on the same items."""

import pandas as pd

from analysis.votes.comparisons import orient
from analysis.votes.verdicts import primary_only


def agreement_with_peers(answers: pd.DataFrame) -> pd.DataFrame:
    """By rater: `agreement`, on primary answers alone, and on how many `items` it rests."""
    votes = primary_only(orient(answers) if "choice" in answers else answers)
    unit = ["item"] if "choice" in answers else ["item", "model", "question"]
    others = votes.groupby(unit)["answer"].transform("size") - 1
    alike = votes.groupby([*unit, "answer"])["answer"].transform("size") - 1
    shared = votes.assign(agreement=alike / others)[others > 0].groupby("rater")
    return pd.DataFrame(
        {"agreement": shared["agreement"].mean(), "items": shared["item"].nunique()}
    )
