"""A narrow DCGAN, and a k-GAN whose objects each draw a shape, colour it and place it."""

import torch
from torch import Tensor, nn

from modelzoo.learning.gans.blueprint import Blueprint
from modelzoo.learning.gans.compositing import add_up, lay_over, place, thresholded_alphas
from modelzoo.learning.gans.generator import Generator, Scenes
from modelzoo.learning.gans.quick.layers import Decoder
from modelzoo.learning.gans.relational import RelationalStage

BASELINE_LATENTS = 64
# The numbers in one object's latent, by what they decide.
SHAPE, LOOK, PLACE, DEPTH = PARTS = [16, 8, 2, 1]
STAGE_WIDTH = 32
# Slots start further apart than their latents move them, so that each can keep a role.
LOOK_SCALE = 0.3


class Baseline(Generator):
    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__()
        self.latent_shape = (1, BASELINE_LATENTS)
        # It draws twice the side of a patch, so it gets one more layer and twice the channels.
        width = 2 * blueprint.settings.generator_width
        self.decoder = Decoder(BASELINE_LATENTS, blueprint.size, blueprint.channels, width)

    def forward(self, latents: Tensor) -> Scenes:
        return Scenes(self.decoder(latents[:, 0]))


class KGan(Generator):
    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__()
        architecture, settings = blueprint.architecture, blueprint.settings
        self.size, self.slots = blueprint.size, architecture.slots
        self.compositing, self.interacts = settings.compositing, settings.background_interacts
        self.latent_shape = (self.slots + architecture.background, sum(PARTS))
        self.decoder = Decoder(SHAPE, self.size // 2, 1, settings.generator_width)
        self.embed = nn.Linear(LOOK, STAGE_WIDTH)
        self.stage = SlottedStage(blueprint) if architecture.relational else IndependentStage()
        self.colour = nn.Linear(STAGE_WIDTH, blueprint.channels)
        # Where objects lie is learned. To begin with, it is wherever a patch fits.
        self.middle = nn.Parameter(torch.zeros(PLACE))
        self.spread = nn.Parameter(torch.full((PLACE,), 0.5))
        self.background = None
        if architecture.background:
            inputs = sum(PARTS) + STAGE_WIDTH * self.interacts
            self.background = Decoder(
                inputs, self.size, blueprint.channels, settings.generator_width, start_logit=0
            )

    def forward(self, latents: Tensor) -> Scenes:
        shapes, _, places, depths = latents[:, : self.slots].split(PARTS, dim=-1)
        patches = self.decoder(shapes.flatten(0, 1))[:, 0].unflatten(0, shapes.shape[:2])
        inks = place(patches, self.middle + self.spread * places, self.size)[:, :, None]
        looks = latents[:, : self.slots + self.interacts, SHAPE : SHAPE + LOOK]
        related = self.stage(self.embed(looks))
        colours = torch.sigmoid(self.colour(related[:, : self.slots]))[..., None, None]

        background = None
        if self.background:
            heard = related[:, self.slots :].flatten(1)  # empty unless it interacts
            background = self.background(torch.cat([latents[:, -1], heard], dim=1))
        if self.compositing == "alpha":
            return lay_over(colours, inks, background, depths[..., 0])
        objects = colours * inks
        if self.compositing == "sum":
            return add_up(objects, background)
        return lay_over(objects, thresholded_alphas(objects), background, depths[..., 0])


class SlottedStage(nn.Module):
    """The relational stage, told which slot is which."""

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__()
        slots = blueprint.architecture.slots + blueprint.settings.background_interacts
        self.slot_embeddings = nn.Parameter(torch.randn(slots, STAGE_WIDTH))
        self.relate = RelationalStage(STAGE_WIDTH, blueprint.settings)

    def forward(self, objects: Tensor) -> Tensor:
        return self.relate(objects * LOOK_SCALE + self.slot_embeddings)


class IndependentStage(nn.Sequential):
    def __init__(self) -> None:
        super().__init__(nn.ReLU(), nn.Linear(STAGE_WIDTH, STAGE_WIDTH), nn.LayerNorm(STAGE_WIDTH))
