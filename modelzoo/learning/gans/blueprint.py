"""All that is needed to build a run's networks and train them again."""

from dataclasses import asdict, dataclass
from typing import Any, Self

from modelzoo.learning.gans.architecture import Architecture
from modelzoo.learning.gans.recipes import RECIPES, QuickRecipe


@dataclass(frozen=True)
class Blueprint:
    architecture: Architecture
    recipe_name: str
    recipe: QuickRecipe
    size: int
    seed: int

    def to_json(self) -> dict[str, Any]:
        return {
            "model": str(self.architecture),
            "recipe": self.recipe_name,
            "settings": asdict(self.recipe),
            "size": self.size,
            "seed": self.seed,
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(
            architecture=Architecture.parse(data["model"]),
            recipe_name=data["recipe"],
            recipe=RECIPES[data["recipe"]](**data["settings"]),
            size=data["size"],
            seed=data["seed"],
        )
