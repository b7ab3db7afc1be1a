from dataclasses import dataclass

from modelzoo.learning.budget import Budget
from modelzoo.learning.limits import Limited, between

METHODS = COMPOSITIONAL, AUGMENTED, PLAIN = "compositional", "augmented", "plain"
DEFAULT_BUDGET = Budget(steps=10_000)
LAYERS = 5


@dataclass(frozen=True, kw_only=True)
class ClassifierSettings(Limited):
    """Each is described in docs/compositionality.md."""

    isolated_weight: float = between(0, 1, default=0.5)
    penalty_weight: float = between(0, 1e6, default=0.03)
    penalised_layers: int = between(1, LAYERS, default=2)
    width: int = between(4, 256, default=16)
    batch_size: int = between(1, 4096, default=16)
    rate: float = between(0, 1e30, default=2e-3)
    evaluate_every: int = between(1, 10**9, default=500)
    evaluation_samples: int = between(1, 1_000_000, default=1000)
