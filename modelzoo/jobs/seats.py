"""Let as many jobs share a worker's device as finishes them soonest."""

import hashlib
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from modelzoo.jobs.attempts import Stopped
from modelzoo.learning.devices import choose_device
from modelzoo.models import Run

GPU_SEATS = 4
SECONDS_BETWEEN_LOOKS = 0.2


class Seats:
    """A job that is fastest among `crowd` like it takes that share of the seats.

    Seats are file locks in `folder`, so a process that dies gives its own back.
    """

    def __init__(self, folder: Path, count: int, crowd_of: Callable[[Run], int]) -> None:
        self.folder, self.count, self.crowd_of = folder, count, crowd_of

    @contextmanager
    def taken_for(self, run: Run, interrupted: Callable[[], bool]) -> Iterator[None]:
        with ExitStack() as held:
            # One job at a time gathers seats, so that two never hold half each.
            with ExitStack() as turnstile:
                _take(turnstile, [self.folder / "turnstile"], 1, interrupted)
                _take(held, self._paths(), self._needed_by(run, interrupted), interrupted)
            yield

    def _needed_by(self, run: Run, interrupted: Callable[[], bool]) -> int:
        if self.count == 1 or run.budget_seconds:  # among others, it would get fewer steps
            return self.count
        if run.kind != Run.Kind.GAN:
            return max(1, self.count // self.crowd_of(run))
        key = hashlib.sha256(repr(run.blueprint.cost_group).encode()).hexdigest()
        note = self.folder / f"crowd-{key}"
        if not note.exists():
            with ExitStack() as alone:
                _take(alone, self._paths(), self.count, interrupted)
                note.write_text(str(self.crowd_of(run)))
        return max(1, self.count // int(note.read_text()))

    def _paths(self) -> list[Path]:
        return [self.folder / f"seat-{number}" for number in range(self.count)]


def measure_crowd(device_name: str | None, run: Run) -> int:
    from modelzoo.learning.gans.choice_of_speedups import graphed_speedups
    from modelzoo.learning.gans.throughput import best_crowd

    if run.kind != Run.Kind.GAN:
        return 1
    device = choose_device(device_name)
    return best_crowd(run.blueprint, device, graphed_speedups(device))


def _take(held: ExitStack, free: list[Path], count: int, interrupted: Callable[[], bool]) -> None:
    left_over = len(free) - count
    while True:
        for path in list(free):
            with suppress(Timeout):
                held.enter_context(FileLock(path, blocking=False))
                free.remove(path)
            if len(free) == left_over:
                return
        if interrupted():
            raise Stopped
        time.sleep(SECONDS_BETWEEN_LOOKS)
