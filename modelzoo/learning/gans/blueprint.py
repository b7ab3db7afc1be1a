"""All that is needed to build a run's networks and train them again."""

from dataclasses import asdict, dataclass
from typing import Any, Self

from modelzoo.learning.gans.architecture import Architecture
from modelzoo.learning.gans.settings import Settings


@dataclass(frozen=True)
class Blueprint:
    architecture: Architecture
    recipe: str
    settings: Settings
    size: int
    channels: int
    seed: int

    def to_json(self) -> dict[str, Any]:
        return {
            "model": str(self.architecture),
            "recipe": self.recipe,
            "settings": asdict(self.settings),
            "size": self.size,
            "channels": self.channels,
            "seed": self.seed,
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(
            architecture=Architecture.parse(data["model"]),
            recipe=data["recipe"],
            settings=Settings(**data["settings"]),
            size=data["size"],
            channels=data["channels"],
            seed=data["seed"],
        )
