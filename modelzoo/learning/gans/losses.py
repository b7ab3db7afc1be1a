"""Adversarial losses on logits, and penalties on the discriminator's slope."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn.functional import softplus

Critic = Callable[[Tensor], Tensor]

NORM_FLOOR = 1e-4


def discriminator_loss(kind: str, real: Tensor, fake: Tensor) -> Tensor:
    if kind == "wgan":
        return fake.mean() - real.mean()
    return softplus(-real).mean() + softplus(fake).mean()


def generator_loss(kind: str, fake: Tensor) -> Tensor:
    return -fake.mean() if kind == "wgan" else softplus(-fake).mean()


def wgan_penalty(critic: Critic, real: Tensor, fake: Tensor, mix: Tensor) -> Tensor:
    """(|slope| - 1)² at points between real and fake images (Gulrajani et al., 2017)."""
    between = torch.lerp(real, fake, mix[:, None, None, None])
    return ((NORM_FLOOR + _squared_slopes(critic, between)).sqrt() - 1).square().mean()


def r1_penalty(critic: Critic, real: Tensor) -> Tensor:
    """|slope|² / 2 at real images (Mescheder et al., 2018)."""
    return _squared_slopes(critic, real).mean() / 2


def _squared_slopes(critic: Critic, images: Tensor) -> Tensor:
    images = images.detach().requires_grad_()
    (slope,) = torch.autograd.grad(critic(images).sum(), images, create_graph=True)
    return slope.square().sum(dim=(1, 2, 3))
