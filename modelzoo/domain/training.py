"""One attempt at a run: train from the latest checkpoint, and publish what comes of it."""

from functools import cache
from typing import TYPE_CHECKING

from analysis.errors import InputError
from modelzoo import storage
from modelzoo.domain.checkpoints import prune_checkpoints, save_checkpoint
from modelzoo.domain.datasets import open_scenes
from modelzoo.domain.image_sets import generated_set
from modelzoo.domain.judging import DatasetJudge, has_trained_judge, why_unjudgeable
from modelzoo.domain.scoring import Scorer
from modelzoo.jobs.attempts import Attempt
from modelzoo.learning.budget import Position
from modelzoo.learning.scenes.source import TRAIN
from modelzoo.models import Checkpoint, Run
from modelzoo.progress import TrainingBar

if TYPE_CHECKING:
    import torch

BRIEF_STEPS, BRIEF_SECONDS = 2000, 120


def carry_on(attempt: Attempt, device: "torch.device") -> None:
    """Return once the run is finished. If the attempt is told to stop, save and raise `Stopped`."""
    from modelzoo.learning.gans.checkpoints import resume
    from modelzoo.learning.gans.choice_of_speedups import choose_speedups
    from modelzoo.learning.gans.trainer import Trainer
    from modelzoo.learning.gans.training import train

    run = attempt.run
    trainer = Trainer(run.blueprint, device, choose_speedups(run.blueprint, device, run.budget))
    scorer = cache(lambda: Scorer(trainer.settings.features, device, attempt.check, quiet=True))
    if is_sure_to_be_scored(run):
        scorer()  # a network that cannot be had is better found out now than in an hour
    judge = DatasetJudge(run.dataset, attempt.check) if _is_judged(run) else None

    def settle(checkpoint: Checkpoint) -> None:
        if checkpoint.score is None and _is_due_a_score(run):
            images = generated_set(run, trainer.average, evaluation_samples(run))
            scored = scorer().against_holdout(images, run.dataset)
            judged = judge.of_generator(trainer.average) if judge else {}
            _record_score(attempt, checkpoint, scored | {"judged": judged})
        prune_checkpoints(attempt)

    def record_losses(step: int, discriminator: float, generator: float) -> None:
        with attempt.publishing():
            run.losses.create(step=step, discriminator=discriminator, generator=generator)

    def advance(position: Position) -> None:
        attempt.position = position
        bar.show(position)

    with attempt.publishing():
        run.losses.filter(step__gt=run.step).delete()  # these steps are about to be taken again
    if run.step:
        latest = run.checkpoints.get(step=run.step)
        resume(storage.locate(latest.folder), trainer)
        settle(latest)
    with TrainingBar(run.name, run.budget, run.position) as bar:
        train(
            trainer,
            open_scenes(run.dataset, TRAIN),
            run.position,
            run.budget,
            on_step=advance,
            on_losses=record_losses,
            on_checkpoint=lambda position: settle(save_checkpoint(attempt, trainer, position)),
            should_stop=attempt.should_stop,
        )
    if run.budget.share_spent(run.position) < 1:
        attempt.check()


def evaluation_samples(run: Run) -> int:
    return min(run.settings["evaluation_samples"], run.dataset.holdout_count)


def is_sure_to_be_scored(run: Run) -> bool:
    """A lone run that ends before its first evaluation has nothing to choose between.

    It is spared a score, unless that is cheap.
    """
    reached = max(run.step, run.budget_steps or 0) >= run.settings["evaluate_every"]
    return reached or bool(run.configuration) or run.settings["features"] == "random"


def _is_judged(run: Run) -> bool:
    """A judge takes a minute to train, for which a brief trial should not have to wait."""
    is_brief = (run.budget_steps or 0) < BRIEF_STEPS and run.budget_seconds < BRIEF_SECONDS
    is_worth_it = not is_brief or bool(run.configuration) or has_trained_judge(run.dataset)
    return is_worth_it and not why_unjudgeable(run.dataset)


def _is_due_a_score(run: Run) -> bool:
    """By step and at the end, so that an interruption never changes which checkpoint is best."""
    finished = run.budget.share_spent(run.position) >= 1
    return run.step % run.settings["evaluate_every"] == 0 or (
        finished and is_sure_to_be_scored(run)
    )


def _record_score(attempt: Attempt, checkpoint: Checkpoint, scored: dict[str, object]) -> None:
    with attempt.publishing():
        earlier = attempt.run.checkpoints.exclude(score=None)
        if other := earlier.exclude(protocol=scored["protocol"]).first():
            raise InputError(
                f"This run was scored with {other.protocol}, and here with {scored['protocol']}."
            )
        Checkpoint.objects.filter(pk=checkpoint.pk).update(**scored)
