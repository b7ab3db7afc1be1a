from collections import Counter

import pytest
from django.db import transaction
from django.db.models import F
from hypothesis import given
from hypothesis import strategies as st

from raters.domain import allocation
from raters.domain.answer_tables import answer_table
from tests.support.pools import flat_study

pytestmark = pytest.mark.django_db

ACTIONS = st.sampled_from(["look", "look", "left", "right", "equal", "dawdle"])


def play(study, history):
    raters = [study.raters.create(key_digest=str(number)) for number in range(5)]
    open_pages = {}
    for number, action in history:
        rater = raters[number]
        if action == "look":
            open_pages[rater] = allocation.current_assignment(rater)
        elif action == "dawdle":
            rater.assignments.update(assigned_at=F("assigned_at") - 2 * allocation.HOLD)
        elif open_pages.get(rater):
            allocation.record_answer(open_pages[rater], {"choice": action}, None)
    for rater in raters:
        rater.assignments.update(assigned_at=F("assigned_at") - 2 * allocation.HOLD)


@pytest.mark.parametrize("raters_per_item", [None, 3])
def test_any_history_keeps_the_rule_and_can_be_finished(raters_per_item):
    study = flat_study(2, raters_per_item=raters_per_item)

    @given(st.lists(st.tuples(st.integers(0, 4), ACTIONS), min_size=15, max_size=40))
    def check(history):
        with transaction.atomic():
            play(study, history)
            for newcomer in range(3):
                rater = study.raters.create(key_digest=f"new {newcomer}")
                while assignment := allocation.current_assignment(rater):
                    allocation.record_answer(assignment, {"choice": "left"}, None)

            answers = answer_table(study)
            assert not study.items.filter(closed=False).exists()
            assert not answers.duplicated(["item", "rater"]).any()
            for _, rows in answers[answers["counted"]].groupby("item"):
                said = [row.get(row["choice"], "equal") for _, row in rows.iterrows()]
                assert len(said) == (raters_per_item or 2 + (said[0] != said[1]))
            assert Counter(answers["item"]).keys() == {1, 2}
            transaction.set_rollback(True)

    check()
