"""Store a run's checkpoints, and keep only those that are of use."""

from typing import TYPE_CHECKING

from django.db import transaction

from modelzoo import storage
from modelzoo.learning.budget import Position
from modelzoo.models import Run

if TYPE_CHECKING:
    from modelzoo.learning.gans.trainer import Trainer


def save_checkpoint(run: Run, trainer: "Trainer", position: Position, score: float) -> None:
    from modelzoo.learning.gans.checkpoints import write_checkpoint

    def record(folder: str) -> None:
        run.step, run.seconds = position.step, position.seconds
        run.save()
        run.checkpoints.create(step=position.step, score=score, folder=folder)

    storage.store_folder(
        f"runs/{run.name}/step-{position.step:08d}",
        lambda folder: write_checkpoint(folder, trainer, position, score),
        record,
    )
    prune_checkpoints(run)


def prune_checkpoints(run: Run) -> None:
    """Keep the latest, the best, and any that a pool came from."""
    with transaction.atomic():
        kept = (run.step, run.best_checkpoint().step)
        spare = run.checkpoints.exclude(step__in=kept).filter(pool_images=None)
        folders = list(spare.values_list("folder", flat=True))
        spare.delete()
    for folder in folders:
        storage.remove_folder(folder)
