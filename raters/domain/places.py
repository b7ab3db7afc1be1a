"""Keep each item's free places in step with its assignments.

Every change to a study's raters, items or assignments happens inside `changing`, one at a time.
Unique constraints stand behind that.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from raters.models import Assignment, Item, Rater, Study
from raters.questions import opinion

State = Assignment.State


@contextmanager
def changing(study: Study, rater: Rater | None = None) -> Iterator[None]:
    """Lock the study, and bring these objects up to date.

    PostgreSQL locks its row. SQLite locks the whole database, as transactions are IMMEDIATE.
    """
    with transaction.atomic():
        locked = Study.objects.select_for_update(no_key=True).filter(pk=study.pk)
        study.status, study.open_items = locked.values_list("status", "open_items").get()
        if rater:
            rater.refresh_from_db()
            rater.study = study
        yield


def recount(study: Study, item: Item) -> None:
    if not item.is_ordinary:
        return
    rows = Assignment.objects.filter(item=item.pk).order_by("turn")
    opinions, held, ahead = [], 0, []
    for pk, state, swapped, values, too_late, exclusion in rows.values_list(
        "pk", "state", "swapped", "values", "too_late", "rater__exclusion"
    ):
        if values is not None and not too_late and not exclusion:
            opinions.append(opinion(values, swapped))
        held += state == State.HELD
        ahead += [pk] * (state == State.AHEAD)
    missing = study.rule.missing(opinions)
    free = max(0, missing - held)
    if unneeded := ahead[free:]:
        Assignment.objects.filter(pk__in=unneeded).update(state=State.LAPSED, expires_at=None)
    this, vacancies = Item.objects.filter(pk=item.pk), max(0, free - len(ahead))
    if not this.filter(closed=not missing).update(vacancies=vacancies):
        this.update(vacancies=vacancies, closed=not missing)
        change = 1 if missing else -1
        Study.objects.filter(pk=study.pk).update(open_items=F("open_items") + change)
        study.open_items += change


def release(study: Study, assignments: Iterable[Assignment]) -> None:
    for assignment in list(assignments):
        assignment.state, assignment.expires_at = State.LAPSED, None
        assignment.save(update_fields=["state", "expires_at"])
        recount(study, assignment.item)


def release_overdue(study: Study) -> None:
    """Give other raters the places that have been held for too long."""
    overdue = Assignment.objects.filter(study=study.pk, expires_at__lt=timezone.now())
    if overdue.exists():
        release(study, overdue.select_related("item"))


def live_assignments(rater: Rater) -> QuerySet[Assignment]:
    """What the rater holds and has ahead."""
    return Assignment.objects.filter(rater=rater.pk, expires_at__isnull=False).select_related(
        "item"
    )
