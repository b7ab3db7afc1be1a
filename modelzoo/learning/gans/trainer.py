"""One GAN's networks and optimisers, and the step that updates them."""

import copy

import numpy as np
import torch
from torch import Tensor, nn

from modelzoo.learning.gans import losses
from modelzoo.learning.gans.blueprint import Blueprint
from modelzoo.learning.gans.networks import build_discriminator, build_generator
from modelzoo.learning.gans.sampling import draw_latents
from modelzoo.learning.gans.settings import GROUP
from modelzoo.learning.pixels import to_tensor

AVERAGE_WARM_UP = 10


class Trainer(nn.Module):
    """Samples come from `average`, which at a decay of 0 is the generator as it stands."""

    def __init__(self, blueprint: Blueprint, device: torch.device) -> None:
        super().__init__()
        self.blueprint, self.settings, self.device = blueprint, blueprint.settings, device
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(blueprint.seed)
            self.generator = build_generator(blueprint)
            self.discriminator = build_discriminator(blueprint)
        self.average = copy.deepcopy(self.generator).requires_grad_(False).eval()
        self.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        betas = (self.settings.beta1, self.settings.beta2)
        self.optimisers = {
            name: torch.optim.Adam(network.parameters(), rate, betas, fused=True)
            for name, network, rate in (
                ("generator", self.generator, self.settings.generator_rate),
                ("discriminator", self.discriminator, self.settings.discriminator_rate),
            )
        }

    def step(self, number: int, scenes: np.ndarray) -> Tensor:
        """Update the discriminator and, on its turn, the generator. Return their two losses."""
        settings = self.settings
        updates, waiting = divmod(number + 1, settings.discriminator_steps)
        # A step's randomness depends on its number alone, so resuming needs no stored state.
        rng = np.random.default_rng([self.blueprint.seed, number])
        real = to_tensor(scenes[rng.integers(len(scenes), size=settings.batch_size)], self.device)
        with torch.set_grad_enabled(not waiting):
            fake = self.generator(draw_latents(self.generator, len(real), rng)).images

        real_logits, fake_logits = self.discriminator(torch.cat([real, fake.detach()])).chunk(2)
        loss = losses.discriminator_loss(settings.loss, real_logits, fake_logits)
        self._descend("discriminator", loss + self._penalty(number, real, fake.detach(), rng))

        if not waiting:
            self.discriminator.requires_grad_(False)
            fooling = losses.generator_loss(settings.loss, self.discriminator(fake))
            self._descend("generator", fooling)
            self.discriminator.requires_grad_(True)
            self._update_average(updates - 1)
        return torch.stack([loss, losses.generator_loss(settings.loss, fake_logits)]).detach()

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

    def _penalty(self, number: int, real: Tensor, fake: Tensor, rng: np.random.Generator) -> Tensor:
        settings = self.settings
        if settings.penalty == "none" or number % settings.penalty_every:
            return real.new_zeros(())
        if settings.penalty == "r1":
            half = real[: max(1, len(real) // 2 // GROUP) * GROUP]
            penalty = losses.r1_penalty(self.discriminator, half)
        else:
            mix = real.new_tensor(rng.random(len(real)))
            penalty = losses.wgan_penalty(self.discriminator, real, fake, mix)
        return settings.penalty_every * settings.penalty_weight * penalty

    @torch.no_grad()
    def _update_average(self, updates: int) -> None:
        decay = min(self.settings.average_decay, updates / (updates + AVERAGE_WARM_UP))
        for mean, latest in zip(
            self.average.parameters(), self.generator.parameters(), strict=True
        ):
            mean.lerp_(latest, 1 - decay)
        for kept, statistic in zip(self.average.buffers(), self.generator.buffers(), strict=True):
            kept.copy_(statistic)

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
