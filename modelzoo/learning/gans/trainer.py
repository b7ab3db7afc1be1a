"""One GAN's networks and optimisers, and the step that updates them."""

import copy
import warnings
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from modelzoo.learning.gans import losses
from modelzoo.learning.gans.blueprint import Blueprint
from modelzoo.learning.gans.cuda_graphs import Replayer
from modelzoo.learning.gans.feed import Feed
from modelzoo.learning.gans.generator import Scenes
from modelzoo.learning.gans.networks import (
    build_discriminator,
    build_generator,
    refine_spectral_norms,
)
from modelzoo.learning.gans.sampling import draw_latents
from modelzoo.learning.gans.settings import GROUP
from modelzoo.learning.gans.speedups import Speedups
from modelzoo.learning.optimiser_state import optimiser_tensors, restore_optimiser, under
from modelzoo.learning.precision import mixed_precision

SETTLING_BATCHES, SETTLING_BATCH = 8, 128


class Duties(NamedTuple):
    """What a step does beside updating the discriminator."""

    penalise: bool
    study: bool
    move_generator: bool


class Trainer(nn.Module):
    def __init__(self, blueprint: Blueprint, device: torch.device, speedups: Speedups) -> None:
        super().__init__()
        self.blueprint, self.settings = blueprint, blueprint.settings
        self.device, self.speedups = device, speedups
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(blueprint.seed)
            self.generator = build_generator(blueprint)
            self.discriminator = build_discriminator(blueprint)
        self.average = copy.deepcopy(self.generator).requires_grad_(False).eval()
        self.layout = torch.channels_last if speedups.channels_last else torch.contiguous_format
        self.to(device, memory_format=self.layout)  # type: ignore[call-overload]

        self.feed = Feed(blueprint, self.generator.latent_shape, device, speedups.resident_data)
        self.optimisers = {
            "generator": self._adam(self.generator, self.feed.generator_rate),
            "discriminator": self._adam(self.discriminator, self.feed.discriminator_rate),
        }
        self.passes: list[Callable] = [self._draw, self._criticise, self._fool]
        if speedups.compiled:
            torch.compiler.reset()  # earlier runs' graphs would count against the limit
            self.passes = [torch.compile(one, dynamic=False) for one in self.passes]
        self.update = Replayer(self._update, device) if speedups.cuda_graphs else self._update

    def step(self, number: int, scenes: np.ndarray) -> Tensor:
        """Update the discriminator and, on its turn, the generator. Return their two losses."""
        settings, study_every = self.settings, self.discriminator.study_every
        if number == 0:
            self.generator.meet(scenes, self.blueprint.seed)
            self.average.load_state_dict(self.generator.state_dict())
        self.feed.load(number, scenes)
        return self.update(
            Duties(
                penalise=settings.penalty != "none" and number % settings.penalty_every == 0,
                study=study_every > 0 and number % study_every == 0,
                move_generator=(number + 1) % settings.discriminator_steps == 0,
            )
        )

    @torch.no_grad()
    def settle_average(self) -> None:
        """Give `average`, which samples come from, batch-norm statistics that fit its weights."""
        if self.settings.average_decay:
            rng = np.random.default_rng(0)
            latents = draw_latents(self.average, SETTLING_BATCHES * SETTLING_BATCH, rng)
            torch.optim.swa_utils.update_bn(latents.split(SETTLING_BATCH), self.average)
        else:
            self.average.load_state_dict(self.generator.state_dict())

    def tensors(self) -> dict[str, Tensor]:
        """All that resuming needs."""
        tensors = {f"networks/{key}": value for key, value in self.state_dict().items()}
        for name, optimiser in self.optimisers.items():
            tensors |= optimiser_tensors(name, optimiser)
        return tensors

    def restore(self, tensors: dict[str, Tensor]) -> None:
        self.load_state_dict(under("networks", tensors))
        for name, optimiser in self.optimisers.items():
            restore_optimiser(optimiser, under(name, tensors))

    def _update(self, duties: Duties) -> Tensor:
        draw, criticise, fool = self.passes
        with torch.no_grad():
            refine_spectral_norms(self.discriminator)
        with torch.set_grad_enabled(duties.move_generator), self._precision():
            scenes = draw()
        with self._precision():
            total, both_losses, aims = criticise(scenes.detached(), duties.penalise, duties.study)
        self._descend("discriminator", total)

        if duties.move_generator:
            self.discriminator.requires_grad_(False)
            with self._precision():
                fooling = fool(scenes.images, aims)
            self._descend("generator", fooling)
            self.discriminator.requires_grad_(True)
            self._update_average()
        return both_losses

    def _draw(self) -> Scenes:
        return self.generator(self.feed.latents)

    def _criticise(self, scenes: Scenes, penalise: bool, study: bool) -> tuple[Tensor, ...]:
        settings, fake = self.settings, self._laid_out(scenes.images)
        real = self._laid_out(self.feed.pixels.movedim(-1, 1).to(fake.dtype) / 255)
        images = self._joined(real, fake)
        aims = self.discriminator.aim(images)
        real_logits, fake_logits = self.discriminator(images, aims).chunk(2)
        total = loss = losses.discriminator_loss(settings.loss, real_logits, fake_logits)
        if penalise:
            weight = settings.penalty_every * settings.penalty_weight
            total = total + weight * self._penalty(real, fake, aims[: len(real)])
        if study:
            total = total + self.discriminator.study(scenes)
        both = torch.stack([loss, losses.generator_loss(settings.loss, fake_logits)])
        return total, both.detach(), aims[len(real) :]

    def _fool(self, fake: Tensor, aims: Tensor) -> Tensor:
        logits = self.discriminator(self._laid_out(fake), aims)
        return losses.generator_loss(self.settings.loss, logits)

    def _penalty(self, real: Tensor, fake: Tensor, aims: Tensor) -> Tensor:
        slopes, by_hand = self.discriminator.squared_slopes, self.speedups.slopes_by_hand
        if self.settings.penalty == "r1":
            half = max(1, len(real) // 2 // GROUP) * GROUP
            return losses.r1_penalty(slopes(real[:half], aims[:half], by_hand))
        between = torch.lerp(real, fake, self.feed.mix[:, None, None, None].to(real.dtype))
        return losses.wgan_penalty(slopes(between, aims, by_hand))

    @torch.no_grad()
    def _update_average(self) -> None:
        if self.settings.average_decay:
            pairs = zip(self.average.parameters(), self.generator.parameters(), strict=True)
            for mean, latest in pairs:
                mean.lerp_(latest, self.feed.average_weight)

    def _descend(self, network: str, loss: Tensor) -> None:
        self.optimisers[network].zero_grad()
        loss.backward()
        self.optimisers[network].step()

    def _adam(self, network: nn.Module, rate: Tensor) -> torch.optim.Adam:
        warnings.filterwarnings("ignore", "This instance was constructed with capturable=True")
        return torch.optim.Adam(
            network.parameters(),
            rate,
            (self.settings.beta1, self.settings.beta2),
            fused=self.speedups.fused_adam or None,  # False would also rule out the default
            capturable=self.device.type == "cuda",
        )

    def _precision(self) -> torch.autocast:
        return mixed_precision(self.device, self.speedups.bfloat16)

    def _joined(self, real: Tensor, fake: Tensor) -> Tensor:
        if not self.speedups.channels_last:
            return torch.cat([real, fake])
        return torch.cat([real.movedim(1, -1), fake.movedim(1, -1)]).movedim(-1, 1)

    def _laid_out(self, images: Tensor) -> Tensor:
        return images.contiguous(memory_format=self.layout)
