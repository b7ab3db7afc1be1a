from dataclasses import dataclass

from modelzoo.learning.budget import Budget
from modelzoo.learning.limits import Limited, between

DEFAULT_BUDGET = Budget(seconds=600)


@dataclass(frozen=True, kw_only=True)
class SegmenterSettings(Limited):
    """Each is described in docs/segmentation.md."""

    width: int = between(4, 256, default=16)
    batch_size: int = between(2, 4096, default=16)
    rate: float = between(0, 1e30, default=1e-2)
    evaluate_every: int = between(1, 10**9, default=1000)
    evaluation_samples: int = between(1, 1_000_000, default=500)
