"""A study's answers in the layout of `answers.csv`."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import pandas as pd

from analysis.votes.rule import Role
from modelzoo.models import PoolImage
from raters.models import Answer, Study
from raters.questions import opinion

COMPARISON_COLUMNS = ["left", "right", "choice", "left_run", "right_run"]
QUESTIONNAIRE_COLUMNS = ["question", "answer", "model", "run"]
ROLE_COLUMNS = ["tiebreak", "counted", "reason", "item_closed", "order", "seconds"]
TYPES = {"tiebreak": bool, "counted": bool, "item_closed": bool, "order": int, "seconds": float}


def answer_table(study: Study) -> pd.DataFrame:
    if study.is_comparison:
        columns = [*COMPARISON_COLUMNS, *ROLE_COLUMNS, "left_image", "right_image"]
    else:
        columns = [*QUESTIONNAIRE_COLUMNS, *ROLE_COLUMNS, "image"]
    return pd.DataFrame(_rows(study), columns=["item", "rater", *columns]).astype(TYPES)


def _rows(study: Study) -> Iterator[dict[str, Any]]:
    # One query, so that roles and verdicts agree even while people are answering.
    answers: list[Any] = list(
        Answer.objects.filter(assignment__item__study=study)
        .order_by("assignment__item__number", "assignment__turn")
        .values_list(
            "pk",
            "assignment__rater",
            "assignment__item__number",
            "assignment__item__first",
            "assignment__item__second",
            "assignment__swapped",
            "values",
            "seconds",
            named=True,
        )
    )
    images = PoolImage.objects.filter(pool__studies=study)
    sources = {pk: facts for pk, *facts in images.values_list("pk", "pool__name", "run", "name")}
    raters = study.raters.order_by("pk").values_list("pk", flat=True)
    pseudonyms = {pk: f"r{number:03d}" for number, pk in enumerate(raters, start=1)}
    given: Counter[int] = Counter()
    orders = {}
    for answer in sorted(answers, key=lambda answer: answer.pk):
        given[answer.assignment__rater] += 1
        orders[answer.pk] = given[answer.assignment__rater]

    for number, group in groupby(answers, key=lambda answer: answer.assignment__item__number):
        turns = list(group)
        opinions = [opinion(answer.values, answer.assignment__swapped) for answer in turns]
        for answer, role in zip(turns, study.rule.roles(opinions), strict=True):
            shared = {
                "item": number,
                "rater": pseudonyms[answer.assignment__rater],
                "tiebreak": role == Role.TIEBREAK,
                "counted": role != Role.SURPLUS,
                "reason": role.value if role == Role.SURPLUS else "",
                "item_closed": not study.rule.missing(opinions),
                "order": orders[answer.pk],
                "seconds": answer.seconds,
            }
            first = sources[answer.assignment__item__first]
            if study.is_comparison:
                second = sources[answer.assignment__item__second]
                left, right = (second, first) if answer.assignment__swapped else (first, second)
                yield shared | answer.values | _side("left", *left) | _side("right", *right)
            else:
                shared |= dict(zip(("model", "run", "image"), first, strict=True))
                for question in study.questions:
                    yield shared | {"question": question.key, "answer": answer.values[question.key]}


def _side(side: str, model: str, run: str, image: str) -> dict[str, str]:
    return {side: model, f"{side}_run": run, f"{side}_image": image}
