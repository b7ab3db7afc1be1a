"""Verdicts and statistics of a questionnaire, from a table in the layout of `answers.csv`."""

import pandas as pd

from analysis.votes.rule import NO_MAJORITY
from analysis.votes.summary import Statistic, clustered_share, plain_share
from analysis.votes.verdicts import CLOSED, decide, primary_only


def verdicts(answers: pd.DataFrame) -> pd.DataFrame:
    """One row per answered image and question."""
    return decide(
        answers.assign(answers=1),
        by=["item", "model", "question"],
        facts=["run", "image"],
        totals=["answers"],
    )


def statistics(answers: pd.DataFrame, decided: pd.DataFrame) -> list[Statistic]:
    """Every model gets a row for each answer that a question drew, so that zeros show."""
    rows = []
    closed = decided[decided["status"] == CLOSED]
    for (model, question), votes in primary_only(answers).groupby(["model", "question"]):
        asked = (closed["model"] == model) & (closed["question"] == question)
        majorities = closed.loc[asked, "verdict"]
        for answer in sorted(answers.loc[answers["question"] == question, "answer"].unique()):
            subject = f"{model}: {question} = {answer}"
            given = votes["answer"] == answer
            rows.append(clustered_share("answer_share", subject, given, votes, ["run"]))
            rows.append(plain_share("majority_share", subject, majorities == answer))
        undecided = majorities == NO_MAJORITY
        rows.append(plain_share("no_majority_share", f"{model}: {question}", undecided))
    return rows
