"""One GAN's networks and optimisers, and the step that updates them."""

import copy

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from modelzoo.learning.gans.blueprint import Blueprint
from modelzoo.learning.gans.discriminator import Discriminator
from modelzoo.learning.gans.generators import build_generator
from modelzoo.learning.gans.recipes import GROUP
from modelzoo.learning.gans.sampling import draw_latents
from modelzoo.learning.pixels import to_tensor

ADAM_BETAS = (0.0, 0.99)
AVERAGE_WARM_UP = 10


class Trainer(nn.Module):
    """Non-saturating loss with a lazy R1 penalty, and a moving average of the generator."""

    def __init__(self, blueprint: Blueprint, device: torch.device) -> None:
        super().__init__()
        self.blueprint, self.recipe, self.device = blueprint, blueprint.recipe, device
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(blueprint.seed)
            self.generator = build_generator(blueprint)
            self.discriminator = Discriminator(blueprint.size, self.recipe.discriminator_width)
        self.average = copy.deepcopy(self.generator).requires_grad_(False)
        self.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.optimisers = {
            name: torch.optim.Adam(network.parameters(), rate, ADAM_BETAS, fused=True)
            for name, network, rate in (
                ("generator", self.generator, self.recipe.generator_rate),
                ("discriminator", self.discriminator, self.recipe.discriminator_rate),
            )
        }

    def step(self, number: int, scenes: np.ndarray) -> None:
        # A step's randomness depends on its number alone, so resuming needs no stored state.
        rng = np.random.default_rng([self.blueprint.seed, number])
        batch = self.recipe.batch_size
        real = to_tensor(scenes[rng.integers(len(scenes), size=batch)], self.device)
        fake = self.generator(draw_latents(self.generator, batch, rng)).images

        real_logits, fake_logits = self.discriminator(torch.cat([real, fake.detach()])).chunk(2)
        loss = softplus(-real_logits).mean() + softplus(fake_logits).mean()
        if number % self.recipe.r1_every == 0:
            half = real[: max(1, batch // 2 // GROUP) * GROUP]
            loss = loss + self.recipe.r1_every * self.recipe.r1_weight / 2 * self._r1(half)
        self._descend("discriminator", loss)

        self.discriminator.requires_grad_(False)
        self._descend("generator", softplus(-self.discriminator(fake)).mean())
        self.discriminator.requires_grad_(True)

        decay = min(self.recipe.average_decay, number / (number + AVERAGE_WARM_UP))
        for average, latest in zip(
            self.average.parameters(), self.generator.parameters(), strict=True
        ):
            average.lerp_(latest.detach(), 1 - decay)

    def tensors(self) -> dict[str, Tensor]:
        """All that resuming needs."""
        tensors = {f"networks/{key}": value for key, value in self.state_dict().items()}
        for name, optimiser in self.optimisers.items():
            for index, moments in optimiser.state_dict()["state"].items():
                tensors |= {f"{name}/{index}/{key}": value for key, value in moments.items()}
        return tensors

    def restore(self, tensors: dict[str, Tensor]) -> None:
        self.load_state_dict(_under("networks", tensors))
        for name, optimiser in self.optimisers.items():
            state = {}
            for index, parameter in enumerate(optimiser.param_groups[0]["params"]):
                # Fused Adam walks a parameter and its moments as raw memory: same layout, then.
                state[index] = {
                    key: value if key == "step" else torch.empty_like(parameter).copy_(value)
                    for key, value in _under(f"{name}/{index}", tensors).items()
                }
            optimiser.load_state_dict(optimiser.state_dict() | {"state": state})

    def _r1(self, real: Tensor) -> Tensor:
        real = real.detach().requires_grad_()
        (slope,) = torch.autograd.grad(self.discriminator(real).sum(), real, create_graph=True)
        return slope.square().sum(dim=(1, 2, 3)).mean()

    def _descend(self, network: str, loss: Tensor) -> None:
        self.optimisers[network].zero_grad()
        loss.backward()
        self.optimisers[network].step()


def _under(prefix: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {
        key.removeprefix(f"{prefix}/"): value
        for key, value in tensors.items()
        if key.startswith(f"{prefix}/")
    }
