"""The `quick` discriminator. It is the same for the k-GAN and the baseline."""

import torch
from torch import Tensor, nn

from modelzoo.learning.gans.blueprint import Blueprint
from modelzoo.learning.gans.quick.layers import HIDDEN, LEAK, halvings, initialise
from modelzoo.learning.gans.settings import GROUP


class Discriminator(nn.Module):
    """(B, C, size, size) in [0, 1] to (B,) logits. B is a multiple of `GROUP`."""

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__()
        size, width = blueprint.size, blueprint.settings.discriminator_width
        widths = [width << level for level in range(halvings(size))]
        layers: list[nn.Module] = []
        for before, after in zip([blueprint.channels, *widths[:-1]], widths, strict=True):
            layers += [nn.Conv2d(before, after, 4, 2, 1), nn.LeakyReLU(LEAK)]
        self.features = nn.Sequential(*layers)
        self.layout = nn.Linear(widths[-1] * (size >> len(widths)) ** 2, 1)
        self.content = nn.Sequential(
            nn.Linear(2 * widths[-1] + 1, HIDDEN), nn.LeakyReLU(LEAK), nn.Linear(HIDDEN, 1)
        )
        initialise(self)

    def forward(self, images: Tensor) -> Tensor:
        features = self.features(2 * images).permute(0, 2, 3, 1).flatten(1, 2)  # (B, cells, C)
        # Pooling lets what is learned of an object in one place hold in every other.
        total = features.sum(dim=1) / features.shape[1] ** 0.5
        pooled = torch.cat([total, features.amax(dim=1)], dim=1)
        content = self.content(torch.cat([pooled, _variety(pooled)], dim=1))
        return (self.layout(features.flatten(1)) + content)[:, 0]


def _variety(features: Tensor) -> Tensor:
    """How much each group's images differ, as (B, 1). A collapsing generator shows here."""
    deviation = (features.unflatten(0, (-1, GROUP)).var(dim=1) + 1e-6).sqrt().mean(dim=1)
    return deviation[:, None].expand(-1, GROUP).reshape(-1, 1)
