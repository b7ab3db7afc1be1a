"""How far a study has come. Voiding or erasing a rater afterwards does not take that back."""

from typing import NamedTuple

import pandas as pd
from django.db.models import Count, F

from analysis.votes.results import COMPLETE, STOPPED, UNDER_WAY
from analysis.votes.rule import Role
from raters.models import Item, Study


class Progress(NamedTuple):
    state: str
    finished_prefix: int  # items 1 to this have each been given their primary answers


def progress_of(study: Study, answers: pd.DataFrame) -> Progress:
    numbers = pd.RangeIndex(1, study.item_count + 1)

    def by_item(counts: pd.Series) -> pd.Series:
        return counts.reindex(numbers, fill_value=0).astype(int)

    turns = answers.drop_duplicates(["item", "rater"])
    counted = turns["counted"]
    voided = ~counted & ~turns["reason"].isin(["late", Role.SURPLUS.value])
    kept, gone, closed = (
        by_item(turns.loc[rows, "item"].value_counts())
        for rows in (counted, voided, counted & turns["item_closed"])
    )
    gone += by_item(_turns_without_a_trace(study))
    reached = kept + gone >= study.rule.primary_raters
    prefix = int(reached.cummin().sum())
    if closed.all():
        return Progress(COMPLETE, prefix)
    if study.status != Study.Status.CLOSED:
        return Progress(UNDER_WAY, prefix)
    had_finished = ((closed > 0) | (reached & (gone > 0))).all()
    return Progress(COMPLETE if had_finished else STOPPED, prefix)


def _turns_without_a_trace(study: Study) -> pd.Series:
    """An erased rater leaves nothing else. Now and then, it is a turn that was taken twice."""
    items = study.items.filter(purpose=Item.Purpose.ORDINARY, closed=False, turns__gt=0)
    lost = items.annotate(lost=F("turns") - Count("assignments")).values_list("number", "lost")
    return pd.Series(dict(lost), dtype=int)
