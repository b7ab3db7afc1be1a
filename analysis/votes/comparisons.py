"""Verdicts and statistics of a comparison, from a table in the layout of `answers.csv`."""

import numpy as np
import pandas as pd

from analysis.votes.rule import EQUAL, NO_MAJORITY
from analysis.votes.summary import Statistic, clustered_share, plain_share
from analysis.votes.verdicts import CLOSED, decide, primary_only


def orient(answers: pd.DataFrame) -> pd.DataFrame:
    """Restate sides as models A and B, in alphabetical order, and the choice as a model."""
    names = sorted({*answers["left"], *answers["right"]}, key=lambda name: (name.casefold(), name))
    rank = {name: position for position, name in enumerate(names)}
    a_is_left = answers["left"].map(rank) < answers["right"].map(rank)
    votes = answers.copy()
    for column, suffix in (("model", ""), ("run", "_run"), ("image", "_image")):
        left, right = answers[f"left{suffix}"], answers[f"right{suffix}"]
        votes[f"{column}_a"] = np.where(a_is_left, left, right)
        votes[f"{column}_b"] = np.where(a_is_left, right, left)
    chosen = np.where(answers["choice"] == "left", answers["left"], answers["right"])
    votes["answer"] = np.where(answers["choice"] == EQUAL, EQUAL, chosen)
    return votes


def verdicts(answers: pd.DataFrame) -> pd.DataFrame:
    """One row per answered item. The verdict is a model, "equal" or "no majority"."""
    votes = orient(answers)
    votes["votes_a"] = votes["answer"] == votes["model_a"]
    votes["votes_b"] = votes["answer"] == votes["model_b"]
    votes["votes_equal"] = votes["answer"] == EQUAL
    return decide(
        votes,
        by=["item"],
        facts=["model_a", "model_b", "run_a", "run_b", "image_a", "image_b"],
        totals=["votes_a", "votes_b", "votes_equal"],
    )


def statistics(answers: pd.DataFrame, decided: pd.DataFrame) -> list[Statistic]:
    rows = []
    for (a, b), votes in primary_only(orient(answers)).groupby(["model_a", "model_b"]):
        subject = f"{a} vs {b}"
        score = (votes["answer"] == a) + (votes["answer"] == EQUAL) / 2
        rows.append(clustered_share("vote_share", subject, score, votes, ["run_a", "run_b"]))
        this_pair = (decided["model_a"] == a) & (decided["model_b"] == b)
        closed = decided.loc[this_pair & (decided["status"] == CLOSED), "verdict"]
        rows += [
            plain_share("majority_share", subject, closed == a),
            plain_share("majority_loss_share", subject, closed == b),
            plain_share("majority_equal_share", subject, closed == EQUAL),
            plain_share("no_majority_share", subject, closed == NO_MAJORITY),
        ]
    return rows
