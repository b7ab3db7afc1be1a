"""Each recipe's default settings and length."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from modelzoo.learning.budget import Budget
from modelzoo.learning.gans.architecture import Architecture
from modelzoo.learning.gans.paper.defaults import paper_defaults
from modelzoo.learning.gans.quick.defaults import quick_defaults


@dataclass(frozen=True)
class Recipe:
    defaults: Callable[[str, Architecture], dict[str, Any]]  # by dataset kind and model
    budget: Budget


RECIPES = {
    "quick": Recipe(quick_defaults, Budget(seconds=600)),
    "paper": Recipe(paper_defaults, Budget(steps=1_000_000)),
}
