import math

import pytest
import torch

from modelzoo.learning.gans import losses

REAL, FAKE = torch.tensor([math.log(3)]), torch.tensor([-math.log(4)])  # D is 3/4 and 1/5


def test_non_saturating_losses_by_hand():
    assert losses.discriminator_loss("ns-gan", REAL, FAKE) == pytest.approx(
        -math.log(3 / 4 * 4 / 5)
    )
    assert losses.generator_loss("ns-gan", FAKE) == pytest.approx(math.log(5))


def test_wasserstein_losses_by_hand():
    assert losses.discriminator_loss("wgan", REAL, FAKE) == pytest.approx(-math.log(12))
    assert losses.generator_loss("wgan", FAKE) == pytest.approx(math.log(4))


def test_penalties_by_hand():
    def critic(images):  # its slope is the image itself
        return images.square().sum(dim=(1, 2, 3)) / 2

    real, fake = torch.full((1, 1, 2, 2), 4.0), torch.zeros(1, 1, 2, 2)
    halfway = losses.wgan_penalty(critic, real, fake, torch.tensor([0.5]))
    at_the_fake = losses.wgan_penalty(critic, real, fake, torch.tensor([1.0]))
    assert halfway.item() == pytest.approx((math.sqrt(16.0001) - 1) ** 2)
    assert at_the_fake.item() == pytest.approx(0.99**2)
    assert losses.r1_penalty(critic, real).item() == 64 / 2
