"""How long a run trains."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Position:
    """How far a run has come, over all the times that it was started."""

    step: int = 0
    seconds: float = 0


@dataclass(frozen=True)
class Budget:
    """A number of steps, or else a training time."""

    steps: int | None = None
    seconds: float = 0

    def share_spent(self, position: Position) -> float:
        spent = position.step / self.steps if self.steps else position.seconds / self.seconds
        return min(1, spent)
