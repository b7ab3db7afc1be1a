"""What a run would cost, from timing a few of its steps."""

import time
from dataclasses import dataclass, replace

import numpy as np
import torch

from modelzoo.learning.gans.blueprint import Blueprint
from modelzoo.learning.gans.settings import GROUP
from modelzoo.learning.gans.trainer import Trainer

MOST_STEPS_TIMED = 5


@dataclass(frozen=True)
class Cost:
    seconds_per_step: float
    disk_bytes: int  # the latest checkpoint, and the best one's generator


def cost_group(blueprint: Blueprint) -> tuple[object, ...]:
    """Blueprints that agree on this cost about the same."""
    settings, architecture = blueprint.settings, blueprint.architecture
    return (
        (blueprint.recipe, blueprint.size, architecture.slots, architecture.background),
        (settings.generator_width, settings.discriminator_width, settings.batch_size),
        (settings.penalty, settings.penalty_every, settings.discriminator_steps),
    )


def measure_cost(blueprint: Blueprint, device: torch.device) -> Cost:
    settings, scale = blueprint.settings, 1.0
    if device.type == "cpu" and blueprint.recipe == "paper":
        # Such a step takes seconds, nearly in proportion to its batch.
        scale, settings = settings.batch_size / GROUP, replace(settings, batch_size=GROUP)
    trainer = Trainer(replace(blueprint, settings=settings), device)
    scenes = np.zeros((1, blueprint.size, blueprint.size, blueprint.channels), np.uint8)
    trainer.step(settings.discriminator_steps - 1, scenes).tolist()  # `tolist` waits for a GPU
    steps = min(MOST_STEPS_TIMED, max(settings.discriminator_steps, settings.penalty_every))
    began = time.perf_counter()
    torch.stack([trainer.step(number, scenes) for number in range(steps)]).tolist()
    seconds = (time.perf_counter() - began) / steps * scale
    generator = sum(tensor.nbytes for tensor in trainer.average.state_dict().values())
    return Cost(
        seconds, sum(tensor.nbytes for tensor in trainer.tensors().values()) + 2 * generator
    )
