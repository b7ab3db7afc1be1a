"""Who sees what.

Every change to an item's assignments starts with an UPDATE of the item's row. That makes
concurrent changes queue, on PostgreSQL and SQLite alike. Unique constraints do the rest.
"""

import secrets
from dataclasses import dataclass
from datetime import timedelta

from django.db import IntegrityError, transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone

from analysis.votes.rule import Rule
from raters.models import Answer, Assignment, Item, Rater, Study
from raters.questions import opinion

HOLD = timedelta(minutes=5)

State = Assignment.State


@dataclass(frozen=True)
class Progress:
    answered: int
    remaining: int  # items that may yet need this rater, held by others or not

    @property
    def total(self) -> int:
        return self.answered + self.remaining


def progress(rater: Rater) -> Progress:
    answered = _answered(rater).count()
    remaining = _unanswered_items(rater).filter(closed=False).count()
    if cap := rater.study.items_per_rater:
        remaining = min(remaining, max(0, cap - answered))
    return Progress(answered, remaining)


def current_assignment(rater: Rater) -> Assignment | None:
    """What the rater holds, or else the first item that has a place for them."""
    release_overdue(rater.study)
    vacant = _unanswered_items(rater).filter(vacancies__gt=0).order_by("number")
    while not (held := rater.assignments.filter(state=State.HELD).first()):
        item_id = vacant.values_list("pk", flat=True).first()
        if item_id is None or _is_at_cap(rater):
            return None
        _try_to_claim(rater, item_id)
    return held


def record_answer(assignment: Assignment, values: dict[str, str], seconds: float | None) -> None:
    """Keep the answer. A repeated one changes nothing."""
    with transaction.atomic():
        _lock_item(assignment.item_id)
        assignment.refresh_from_db(fields=["state", "turn", "assigned_at"])
        if assignment.state == State.ANSWERED:
            return
        if assignment.state == State.LAPSED:
            # Their place may have gone to someone else, so they join the back of the line.
            assignment.turn = _next_turn(assignment.item_id)
        assignment.state = State.ANSWERED
        assignment.save(update_fields=["state", "turn"])
        elapsed = (timezone.now() - assignment.assigned_at).total_seconds()
        seconds = elapsed if seconds is None else min(seconds, elapsed)
        Answer.objects.create(assignment=assignment, values=values, seconds=round(seconds, 3))
        _recount(assignment.item_id, assignment.rater.study.rule)


def release_overdue(study: Study) -> None:
    """Give other raters the places that have been held for too long."""
    overdue = Assignment.objects.filter(state=State.HELD, assigned_at__lt=timezone.now() - HOLD)
    for pk, item_id in overdue.filter(rater__study=study).values_list("pk", "item"):
        with transaction.atomic():
            _lock_item(item_id)
            if overdue.filter(pk=pk).update(state=State.LAPSED):
                _recount(item_id, study.rule)


def _try_to_claim(rater: Rater, item_id: int) -> None:
    """Losing a race, to another rater or to this one's other tab, changes nothing."""
    try:
        with transaction.atomic():
            vacant = Item.objects.filter(pk=item_id, vacancies__gt=0)
            if not vacant.update(vacancies=F("vacancies") - 1):
                return
            hold = {"state": State.HELD, "turn": _next_turn(item_id), "assigned_at": timezone.now()}
            if not rater.assignments.filter(item=item_id, state=State.LAPSED).update(**hold):
                has_sides = rater.study.is_comparison
                swapped = has_sides and secrets.choice((False, True))
                rater.assignments.create(item_id=item_id, swapped=swapped, **hold)
            if _is_at_cap(rater):
                transaction.set_rollback(True)
    except IntegrityError:
        return


def _recount(item_id: int, rule: Rule) -> None:
    turns = Assignment.objects.filter(item=item_id).order_by("turn")
    rows = list(turns.values_list("state", "swapped", "answer__values"))
    opinions = [opinion(values, swapped) for _, swapped, values in rows if values is not None]
    held = sum(state == State.HELD for state, _, _ in rows)
    missing = rule.missing(opinions)
    Item.objects.filter(pk=item_id).update(vacancies=max(0, missing - held), closed=not missing)


def _lock_item(item_id: int) -> None:
    Item.objects.filter(pk=item_id).update(turns=F("turns"))


def _next_turn(item_id: int) -> int:
    item = Item.objects.filter(pk=item_id)
    item.update(turns=F("turns") + 1)
    return item.values_list("turns", flat=True).get()


def _answered(rater: Rater) -> QuerySet[Assignment]:
    return rater.assignments.filter(state=State.ANSWERED)


def _unanswered_items(rater: Rater) -> QuerySet[Item]:
    return rater.study.items.exclude(Exists(_answered(rater).filter(item=OuterRef("pk"))))


def _is_at_cap(rater: Rater) -> bool:
    cap = rater.study.items_per_rater
    return cap is not None and _answered(rater).count() >= cap
