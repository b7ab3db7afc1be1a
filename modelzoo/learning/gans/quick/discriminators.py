"""The `quick` discriminators: one of whole scenes, and one that also looks at each object."""

import torch
from torch import Tensor, nn

from modelzoo.learning.gans.blueprint import Blueprint
from modelzoo.learning.gans.discriminator import LEAK, Convolutions, Discriminator
from modelzoo.learning.gans.generator import Scenes
from modelzoo.learning.gans.quick.layers import initialise
from modelzoo.learning.gans.quick.spotter import CELLS, GLIMPSES, Spotter, glimpses
from modelzoo.learning.gans.settings import GROUP

SCENE_CELLS = (CELLS // 4) ** 2
INPUT_GAIN = 2


class SceneDiscriminator(Discriminator):
    def __init__(self, blueprint: Blueprint, width: int | None = None) -> None:
        super().__init__()
        # Without glimpses, all of the time goes into this network.
        width = width or 2 * blueprint.settings.discriminator_width
        stride = blueprint.size // CELLS
        self.convolutions = Convolutions(
            [
                nn.Conv2d(blueprint.channels, width, stride + 2, stride, 1),
                nn.Conv2d(width, 2 * width, 4, 2, 1),
                nn.Conv2d(2 * width, 4 * width, 4, 2, 1),
            ]
        )
        self.layout = nn.Linear(4 * width * SCENE_CELLS, 1)
        self.content = _perceptron(8 * width + 1, 128)
        _initialise(self)

    def forward(self, images: Tensor, aims: Tensor) -> Tensor:
        return self.convolutions.score(self._head, images)

    def squared_slopes(self, images: Tensor, aims: Tensor, by_hand: bool) -> Tensor:
        return self.convolutions.squared_slopes(self._head, images, by_hand)[:, None]

    def _head(self, features: Tensor) -> Tensor:
        cells = features.movedim(1, -1).flatten(1, 2)  # (B, cells, C)
        # Pooling lets what is learned of an object in one place hold in every other.
        pooled = torch.cat([cells.sum(dim=1) / SCENE_CELLS**0.5, cells.max(dim=1).values], dim=1)
        return self.layout(cells.flatten(1)) + self.content(_with_variety(pooled, GROUP))


class GlimpsingDiscriminator(Discriminator):
    """Its parts are the scene and three glimpses, each centred on an object.

    A centred object needs learning once, not in every place and colour, so shapes come several
    times sooner. It learns where objects are from the k-GAN's own layers, never from real masks.
    """

    study_every = 4

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__()
        width = blueprint.settings.discriminator_width
        self.side = 3 * blueprint.size // 8
        stride = max(1, round(self.side / 8))
        self.convolutions = Convolutions(
            [
                nn.Conv2d(blueprint.channels, 2 * width, 2 * stride, stride),
                nn.Conv2d(2 * width, 4 * width, 3, 2),
            ]
        )
        cells = ((self.side // stride - 2) // 2) ** 2
        self.describe = nn.Sequential(nn.Linear(4 * width * cells, 256), nn.LeakyReLU(LEAK))
        self.alone, self.embed = nn.Linear(256 + 1, 1), nn.Linear(256, 64)
        self.together = _perceptron(2 * 64, 64)
        _initialise(self)
        self.scene = SceneDiscriminator(blueprint, width)
        self.spotter = Spotter(blueprint.size, blueprint.channels)

    def aim(self, images: Tensor) -> Tensor:
        return self.spotter.spot(images)

    def study(self, scenes: Scenes) -> Tensor:
        return self.spotter.loss(scenes)

    def forward(self, images: Tensor, aims: Tensor) -> Tensor:
        close = self.convolutions.score(self._head, glimpses(images, aims, self.side))
        return torch.cat([self.scene(images, aims) + close[:, :1], close[:, 1:]], dim=1)

    def squared_slopes(self, images: Tensor, aims: Tensor, by_hand: bool) -> Tensor:
        views = glimpses(images, aims, self.side)
        close = self.convolutions.squared_slopes(self._head, views, by_hand).view(-1, GLIMPSES)
        return torch.cat([self.scene.squared_slopes(images, aims, by_hand), close], dim=1)

    def _head(self, features: Tensor) -> Tensor:
        """For each scene, how well its objects go together, and then how real each looks."""
        objects = self.describe(features.movedim(1, -1).flatten(1))
        alone = self.alone(_with_variety(objects, GROUP * GLIMPSES)).view(-1, GLIMPSES)
        embedded = self.embed(objects).unflatten(0, (-1, GLIMPSES))
        mean = embedded.mean(dim=1)
        unlikeness = (embedded - mean[:, None]).abs().mean(dim=1)
        return torch.cat([self.together(torch.cat([mean, unlikeness], dim=1)), alone], dim=1)


def _perceptron(inputs: int, hidden: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.LeakyReLU(LEAK), nn.Linear(hidden, 1))


def _initialise(network: SceneDiscriminator | GlimpsingDiscriminator) -> None:
    initialise(network)
    network.convolutions.layers[0].get_parameter("weight").data *= INPUT_GAIN


def _with_variety(features: Tensor, group: int) -> Tensor:
    """With one more feature: how much a group differs. A collapsing generator shows there."""
    groups = features.unflatten(0, (-1, group))
    variance = (groups - groups.mean(dim=1, keepdim=True)).square().mean(dim=1)
    variety = (variance + 1e-6).sqrt().mean(dim=1)
    return torch.cat([features, variety[:, None].expand(-1, group).reshape(-1, 1)], dim=1)
