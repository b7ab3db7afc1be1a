"""The training loop. Of its surroundings it knows only three callbacks."""

import time
from collections.abc import Callable

import numpy as np

from analysis.errors import InputError
from modelzoo.learning.budget import Budget, Position
from modelzoo.learning.gans.selection import Scorer
from modelzoo.learning.gans.trainer import Trainer


def train(
    trainer: Trainer,
    scenes: np.ndarray,
    holdout: np.ndarray,
    start: Position,
    budget: Budget,
    *,
    on_step: Callable[[Position], None],
    on_checkpoint: Callable[[Position, float], None],
    should_stop: Callable[[], bool],
) -> None:
    """Train until the budget is spent or `should_stop`, and end on a checkpoint either way."""
    score = Scorer(holdout, trainer.device)
    began = time.monotonic() - start.seconds
    position, ending = start, budget.share_spent(start) >= 1
    while not ending:
        trainer.step(position.step, scenes)
        position = Position(position.step + 1, time.monotonic() - began)
        on_step(position)

        ending = budget.share_spent(position) >= 1 or should_stop()
        if ending or position.step % trainer.recipe.checkpoint_every == 0:
            if not all(weights.isfinite().all() for weights in trainer.parameters()):
                raise InputError(
                    f"Training diverged by step {position.step:,}. Earlier checkpoints are kept. "
                    "Try lower learning rates with --set, under a new name."
                )
            on_checkpoint(position, score(trainer.average))
