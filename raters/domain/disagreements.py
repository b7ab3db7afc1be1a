"""Answered items, with the most disputed first."""

from dataclasses import dataclass

import pandas as pd

from analysis.votes.comparisons import orient
from raters.models import Item, Study


@dataclass(frozen=True)
class Dispute:
    item: Item
    disagreement: float
    answers: dict[str, list[tuple[str, str]]]  # by question: each rater, and what they said


def by_disagreement(answers: pd.DataFrame) -> pd.Series:
    """For each item, the share of pairs of counted answers that differ, over its questions."""
    votes = _counted(answers)
    others = votes.groupby(["item", "question"])["answer"].transform("size") - 1
    alike = votes.groupby(["item", "question", "answer"])["answer"].transform("size") - 1
    differing = (1 - alike / others).fillna(0)
    return differing.groupby(votes["item"]).mean().sort_values(ascending=False, kind="stable")


def disputes(study: Study, answers: pd.DataFrame, chosen: dict[int, float]) -> list[Dispute]:
    items = study.items.filter(number__in=chosen).select_related("first__pool", "second__pool")
    found = {item.number: Dispute(item, chosen[item.number], {}) for item in items}
    votes = _counted(answers[answers["item"].isin(chosen)])
    for number, question, rater, answer in votes[
        ["item", "question", "rater", "answer"]
    ].to_numpy():
        found[number].answers.setdefault(question, []).append((rater, answer))
    return [found[number] for number in chosen]


def _counted(answers: pd.DataFrame) -> pd.DataFrame:
    counted = answers[answers["counted"]]
    return orient(counted).assign(question="choice") if "choice" in counted else counted
