"""The `quick` generators. Latents are uniform in [-1, 1]."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from modelzoo.learning.gans.blueprint import Blueprint
from modelzoo.learning.gans.compositing import composite, place
from modelzoo.learning.gans.layers import Decoder
from modelzoo.learning.gans.relational import AttentionBlock

BASELINE_LATENTS = 64
# The numbers in one object's latent, by what they decide.
SHAPE, LOOK, PLACE, DEPTH = 16, 8, 2, 1
STAGE_WIDTH = 32
# Slots start further apart than their latents move them, so that each can keep a role.
LOOK_SCALE = 0.3


@dataclass(frozen=True)
class Scenes:
    images: Tensor  # (B, 3, H, W) in [0, 1]
    colours: Tensor  # (B, K, 3); the baseline has K = 0
    alphas: Tensor  # (B, K, H, W)

    def layers(self) -> Tensor:
        """(B, K, 4, H, W) RGBA, not premultiplied."""
        colours = self.colours[..., None, None].expand(-1, -1, -1, *self.alphas.shape[-2:])
        return torch.cat([colours, self.alphas[:, :, None]], dim=2)


class Generator(nn.Module):
    """Maps (B, *latent_shape) to `Scenes`."""

    latent_shape: tuple[int, ...]


class Baseline(Generator):
    """One decoder draws the whole image."""

    def __init__(self, size: int, width: int) -> None:
        super().__init__()
        self.latent_shape = (BASELINE_LATENTS,)
        self.decoder = Decoder(BASELINE_LATENTS, size, 3, width)

    def forward(self, latents: Tensor) -> Scenes:
        images = self.decoder(latents)
        return Scenes(images, images.new_empty(len(images), 0, 3), images[:, :0])


class KGan(Generator):
    """K copies of one object generator. Each draws a shape, colours it and places it."""

    def __init__(self, size: int, width: int, slots: int, relational: bool) -> None:
        super().__init__()
        self.size = size
        self.latent_shape = (slots, SHAPE + LOOK + PLACE + DEPTH)
        self.decoder = Decoder(SHAPE, size // 2, 1, width)
        self.embed = nn.Linear(LOOK, STAGE_WIDTH)
        self.stage = RelationalStage(slots) if relational else IndependentStage()
        self.colour = nn.Linear(STAGE_WIDTH, 3)
        # Where objects lie is learned. To begin with, it is wherever a patch fits.
        self.middle = nn.Parameter(torch.zeros(PLACE))
        self.spread = nn.Parameter(torch.full((PLACE,), 0.5))

    def forward(self, latents: Tensor) -> Scenes:
        shapes, looks, places, depths = latents.split([SHAPE, LOOK, PLACE, DEPTH], dim=-1)
        patches = self.decoder(shapes.flatten(0, 1))[:, 0].unflatten(0, latents.shape[:2])
        alphas = place(patches, self.middle + self.spread * places, self.size)
        colours = torch.sigmoid(self.colour(self.stage(self.embed(looks))))
        return Scenes(composite(colours, alphas, depths[..., 0]), colours, alphas)


class RelationalStage(nn.Module):
    def __init__(self, slots: int) -> None:
        super().__init__()
        self.slot_embeddings = nn.Parameter(torch.randn(slots, STAGE_WIDTH))
        self.attention = AttentionBlock(STAGE_WIDTH)

    def forward(self, objects: Tensor) -> Tensor:
        return self.attention(objects * LOOK_SCALE + self.slot_embeddings)


class IndependentStage(nn.Sequential):
    def __init__(self) -> None:
        super().__init__(nn.ReLU(), nn.Linear(STAGE_WIDTH, STAGE_WIDTH), nn.LayerNorm(STAGE_WIDTH))


def build_generator(blueprint: Blueprint) -> Generator:
    architecture, width = blueprint.architecture, blueprint.recipe.generator_width
    if architecture.slots:
        return KGan(blueprint.size, width, architecture.slots, architecture.relational)
    # It draws twice the side of a patch, so it gets one more layer and twice the channels.
    return Baseline(blueprint.size, 2 * width)
