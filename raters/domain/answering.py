"""Keep an answer, or take the last one back."""

from django.db.models import F
from django.utils import timezone

from raters.domain.allocation import Tasks, deal
from raters.domain.places import changing, live_assignments, recount, release
from raters.domain.quality import apply_rules
from raters.models import Assignment, Item, Rater, Study
from raters.tokens import new_token

State, Purpose = Assignment.State, Item.Purpose
COUNTERS = {Purpose.ORDINARY: "answered", Purpose.PRACTICE: "practised", Purpose.CHECK: "checked"}


def answerable(rater: Rater, token: str) -> Assignment | None:
    """A task that was put before the rater, even if they took too long over it."""
    task = Assignment.objects.select_related("item").filter(token=token).first()
    if task and task.rater_id == rater.pk and task.shown_at and task.state != State.ANSWERED:
        return task
    return None


def record_answer(rater: Rater, token: str, values: dict[str, str], seconds: float | None) -> None:
    """Keep the answer and deal the next task. A repeated answer changes nothing."""
    study = rater.study
    with changing(study, rater):
        task = answerable(rater, token)
        if task is None or task.shown_at is None:
            return
        item, now = task.item, timezone.now()
        was_current = task.state == State.HELD
        if task.state == State.LAPSED:
            # Their place may have gone to someone else, so they join the back of the line.
            Item.objects.filter(pk=item.pk).update(turns=F("turns") + 1)
            task.turn = item.turns + 1
        cap = study.plan.items_per_rater
        over_cap = bool(item.is_ordinary and cap and rater.answered >= cap)
        task.too_late = over_cap or study.status == Study.Status.CLOSED
        elapsed = (now - task.shown_at).total_seconds()
        task.seconds = round(max(0, elapsed if seconds is None else min(seconds, elapsed)), 3)
        task.state, task.expires_at, task.answered_at = State.ANSWERED, None, now
        task.values, task.order = values, rater.tasks_done + 1
        task.save()
        recount(study, item)

        counter = COUNTERS[Purpose(item.purpose)]
        setattr(rater, counter, getattr(rater, counter) + 1)
        rater.last_task, rater.waiting_since = token, None
        rater.reviewing = item.purpose == Purpose.PRACTICE
        rater.save(update_fields=[counter, "last_task", "reviewing", "waiting_since"])
        if not was_current:
            release(study, live_assignments(rater))  # they were dealt without this answer
        apply_rules(rater)
        deal(rater)


def undoable(rater: Rater) -> Assignment | None:
    """The rater's last answer, unless a tiebreak has been assigned because of it."""
    study = rater.study
    left = rater.outcome not in ("", Rater.Outcome.FINISHED)
    if not rater.last_task or rater.exclusion or left or study.status != Study.Status.OPEN:
        return None
    task = Assignment.objects.select_related("item").get(token=rater.last_task)
    if task.too_late or task.item.purpose == Purpose.PRACTICE:
        return None
    if task.item.is_ordinary and task.item.turns > study.rule.primary_raters:
        involved = task.item.assignments.filter(
            state__in=(State.HELD, State.ANSWERED), too_late=False, rater__exclusion=""
        )
        turns = sorted(involved.values_list("turn", flat=True))
        if len(turns) > study.rule.primary_raters and task.turn != turns[-1]:
            return None
    return task


def undo_answer(rater: Rater, token: str) -> None:
    """Put the task before the rater again. The one that they were on comes next."""
    study = rater.study
    with changing(study, rater):
        task = undoable(rater) if token == rater.last_task else None
        if task is None:
            return
        current, ahead = Tasks.of(rater)
        if ahead:
            release(study, [ahead])
        if current:
            Assignment.objects.filter(pk=current.pk).update(state=State.AHEAD, shown_at=None)
        task.undone.create(values=task.values)
        # A new token, so that the old form, sent again, cannot bring the slip back.
        task.token, task.state, task.shown_at = new_token(), State.HELD, timezone.now()
        task.expires_at = task.shown_at + study.hold
        task.values = task.seconds = task.answered_at = task.order = None
        task.save()
        recount(study, task.item)

        counter = COUNTERS[Purpose(task.item.purpose)]
        setattr(rater, counter, getattr(rater, counter) - 1)
        rater.last_task, rater.outcome = "", ""
        rater.save(update_fields=[counter, "last_task", "outcome"])
