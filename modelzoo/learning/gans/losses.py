"""Adversarial losses on logits, and penalties on the discriminator's slope."""

from torch import Tensor
from torch.nn.functional import softplus

NORM_FLOOR = 1e-4


def discriminator_loss(kind: str, real: Tensor, fake: Tensor) -> Tensor:
    if kind == "wgan":
        return fake.mean() - real.mean()
    return softplus(-real).mean() + softplus(fake).mean()


def generator_loss(kind: str, fake: Tensor) -> Tensor:
    return -fake.mean() if kind == "wgan" else softplus(-fake).mean()


def wgan_penalty(squared_slopes: Tensor) -> Tensor:
    """(|slope| - 1)², for points between real and fake images (Gulrajani et al., 2017)."""
    return ((NORM_FLOOR + squared_slopes).sqrt() - 1).square().mean()


def r1_penalty(squared_slopes: Tensor) -> Tensor:
    """|slope|² / 2, for real images (Mescheder et al., 2018)."""
    return squared_slopes.mean() / 2
