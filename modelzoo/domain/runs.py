"""Train a run in the foreground, from its start or from its latest checkpoint."""

import sys
from collections.abc import Mapping
from dataclasses import asdict, fields
from typing import TYPE_CHECKING

from pydantic import TypeAdapter, ValidationError

from analysis.errors import InputError, unknown_name
from modelzoo import storage
from modelzoo.domain.checkpoints import save_checkpoint
from modelzoo.domain.datasets import open_scenes
from modelzoo.interruption import deferred_interrupt
from modelzoo.learning.budget import Budget, Position
from modelzoo.learning.gans.architecture import Architecture
from modelzoo.learning.gans.blueprint import Blueprint
from modelzoo.learning.gans.recipes import RECIPES, QuickRecipe
from modelzoo.models import Dataset, Run
from modelzoo.progress import progress_bar
from modelzoo.validation import describe_problem

if TYPE_CHECKING:
    import torch

BAR_FORMAT = "{l_bar}{bar}| {elapsed}<{remaining}{postfix}"


def train_model(
    name: str,
    dataset: Dataset,
    model: str,
    budget: Budget,
    *,
    recipe_name: str = "quick",
    overrides: Mapping[str, str] | None = None,
    seed: int = 0,
    device_name: str | None = None,
) -> Run:
    """The budget is for the run as a whole, so a larger one carries a finished run further."""
    recipe = _build_recipe(recipe_name, overrides or {})
    blueprint = Blueprint(Architecture.parse(model), recipe_name, recipe, dataset.size, seed)
    asked = Run(
        name=name,
        dataset=dataset,
        model=str(blueprint.architecture),
        recipe=recipe_name,
        settings=asdict(recipe),
        seed=seed,
    )
    with storage.exclusively(Run, name):
        # A new run gets its row with its first checkpoint, so one that cannot start leaves nothing.
        run = Run.objects.find(name) or asked
        _check_same(run, asked)
        if budget.share_spent(Position(run.step, run.seconds)) < 1:
            from modelzoo.learning.devices import choose_device

            _train(run, blueprint, budget, choose_device(device_name))
    return run


def _build_recipe(name: str, overrides: Mapping[str, str]) -> QuickRecipe:
    known = [spec.name for spec in fields(RECIPES[name])]
    settings = {key.lower().replace("-", "_"): value for key, value in overrides.items()}
    if unknown := sorted(settings.keys() - known):
        raise InputError(unknown_name("setting", unknown[0], known))
    try:
        return TypeAdapter(RECIPES[name]).validate_python(settings)
    except ValidationError as error:
        raise InputError(describe_problem(error, "setting", known)) from error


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


def _train(run: Run, blueprint: Blueprint, budget: Budget, device: "torch.device") -> None:
    from modelzoo.learning.gans.checkpoints import resume
    from modelzoo.learning.gans.trainer import Trainer
    from modelzoo.learning.gans.training import train

    trainer = Trainer(blueprint, device)
    start = Position()
    if run.step:
        start = resume(storage.locate(run.checkpoints.latest("step").folder), trainer)
        print(f"{run.name} resumed at step {start.step:,}", file=sys.stderr)
    bar = progress_bar(run.name, total=1, initial=budget.share_spent(start), bar_format=BAR_FORMAT)

    def show(position: Position) -> None:
        bar.set_postfix_str(f"step {position.step:,}", refresh=False)
        bar.update(budget.share_spent(position) - bar.n)

    with deferred_interrupt() as should_stop, bar:
        train(
            trainer,
            open_scenes(run.dataset, "train"),
            open_scenes(run.dataset, "holdout"),
            start,
            budget,
            on_step=show,
            on_checkpoint=lambda position, score: save_checkpoint(run, trainer, position, score),
            should_stop=should_stop,
        )
