"""Describe a run, and open it: anew, or to carry on."""

from collections.abc import Mapping
from dataclasses import asdict, fields

from django.db import transaction
from pydantic import TypeAdapter, ValidationError

from analysis.errors import InputError, unknown_name
from modelzoo import storage
from modelzoo.jobs.attempts import release_if_dead
from modelzoo.learning.budget import Budget
from modelzoo.learning.gans.architecture import Architecture
from modelzoo.learning.gans.recipes import RECIPES
from modelzoo.learning.gans.settings import Settings
from modelzoo.models import Dataset, Job, Run
from modelzoo.validation import describe_problem

SETTING_NAMES = [spec.name for spec in fields(Settings)]
SETTINGS = TypeAdapter(Settings)


def draft_run(
    name: str,
    dataset: Dataset,
    model: str,
    budget: Budget | None = None,
    *,
    recipe: str = "quick",
    overrides: Mapping[str, object] | None = None,
    seed: int = 0,
) -> Run:
    """A run that is checked but not saved."""
    architecture = Architecture.parse(model)
    defaults = RECIPES[recipe].defaults(dataset.kind, architecture)
    budget = budget or RECIPES[recipe].budget
    return Run(
        name=name,
        dataset=dataset,
        model=str(architecture),
        recipe=recipe,
        settings=asdict(_checked(defaults | dict(overrides or {})).canonical(architecture)),
        seed=seed,
        budget_steps=budget.steps,
        budget_seconds=budget.seconds,
    )


def open_run(draft: Run) -> Job:
    """Save the draft, or find it saved. A larger budget carries a finished run further."""
    with storage.exclusively(Run, draft.name), transaction.atomic():
        run = Run.objects.find(draft.name)
        if run is None:
            draft.save()
            return Job.objects.create(run=draft)
        _check_same(run, draft)
        if draft.budget != run.budget:
            _change_budget(run, draft.budget)
        return Job.objects.get(run=run)


def _checked(values: dict[str, object]) -> Settings:
    if unknown := sorted(values.keys() - set(SETTING_NAMES)):
        raise InputError(unknown_name("setting", unknown[0], SETTING_NAMES))
    tidied = {key: v.strip().lower() if isinstance(v, str) else v for key, v in values.items()}
    try:
        return SETTINGS.validate_python(tidied)
    except ValidationError as error:
        raise InputError(describe_problem(error, "setting", {"": SETTING_NAMES})) from error


def _check_same(run: Run, asked: Run) -> None:
    def facts(one: Run) -> dict[str, object]:
        keys = ("dataset", "model", "recipe", "seed")
        return {key: getattr(one, key) for key in keys} | one.settings

    stored = facts(run)
    for key, value in facts(asked).items():
        if stored[key] != value:
            raise InputError(
                f"The run {run.name!r} was started with {key} {stored[key]}, not {value}. "
                "Give that to resume it, or choose a new name."
            )


def _change_budget(run: Run, budget: Budget) -> None:
    if run.job.state == Job.State.DONE and budget.share_spent(run.position) >= 1:
        return
    if run.configuration:
        raise InputError(f"The run {run.name!r} is part of a sweep, whose runs are equally long.")
    release_if_dead(run.job)
    idle = Job.objects.filter(run=run).exclude(state=Job.State.RUNNING)
    if not idle.update(state=Job.State.WAITING, queued=False):
        raise InputError(f"The run {run.name!r} is training now. Cancel it to change its length.")
    Run.objects.filter(pk=run.pk).update(budget_steps=budget.steps, budget_seconds=budget.seconds)
