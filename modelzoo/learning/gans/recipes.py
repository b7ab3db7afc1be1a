"""The settings of a training run. `--set KEY=VALUE` changes any of them."""

from dataclasses import dataclass, field, fields
from typing import Any

from analysis.errors import InputError

# The discriminator looks at how much this many images differ, so batches come in such groups.
GROUP = 8


def setting(default: float, lowest: float, highest: float) -> Any:
    return field(default=default, metadata={"range": (lowest, highest)})


@dataclass(frozen=True)
class QuickRecipe:
    """Our own recipe for a laptop, not the paper's. See docs/training.md."""

    batch_size: int = setting(32, GROUP, 4096)
    generator_rate: float = setting(1e-3, 0, 1e3)
    discriminator_rate: float = setting(2e-3, 0, 1e3)
    r1_weight: float = setting(1.0, 0, 1e6)
    r1_every: int = setting(4, 1, 1000)
    average_decay: float = setting(0.995, 0, 1)
    generator_width: int = setting(64, 16, 1024)
    discriminator_width: int = setting(16, 4, 256)
    checkpoint_every: int = setting(500, 1, 10**9)

    def __post_init__(self) -> None:
        for spec in fields(self):
            value, (lowest, highest) = getattr(self, spec.name), spec.metadata["range"]
            if not lowest <= value <= highest:
                raise InputError(f"{spec.name} is {value}, and must be from {lowest} to {highest}")
        if self.batch_size % GROUP:
            raise InputError(f"batch_size is {self.batch_size}, and must be a multiple of {GROUP}")


RECIPES = {"quick": QuickRecipe}
