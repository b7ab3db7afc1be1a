"""Progress bars that look alike, and stay short in a log."""

import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Any

from tqdm import tqdm

from modelzoo.learning.budget import Budget, Position

TRAINING_FORMAT = "{l_bar}{bar}| {elapsed}<{remaining}{postfix}"


def progress_bar(label: str, steps: Iterable[Any] | None = None, **options: Any) -> tqdm:
    interval = 0.2 if sys.stderr.isatty() else 10
    return tqdm(steps, desc=label, delay=0.5, mininterval=interval, **options)


class TrainingBar(AbstractContextManager["TrainingBar"]):
    def __init__(self, name: str, budget: Budget, start: Position) -> None:
        if start.step:
            print(f"{name} resumed at step {start.step:,}", file=sys.stderr)
        self.budget = budget
        spent = budget.share_spent(start)
        self.bar = progress_bar(name, total=1, initial=spent, bar_format=TRAINING_FORMAT)

    def show(self, position: Position) -> None:
        self.bar.set_postfix_str(f"step {position.step:,}", refresh=False)
        self.bar.update(self.budget.share_spent(position) - self.bar.n)

    def __exit__(self, *_: object) -> None:
        self.bar.close()
