"""Build a blueprint's networks."""

from torch import nn
from torch.nn.utils.parametrizations import spectral_norm

from modelzoo.learning.gans.blueprint import Blueprint
from modelzoo.learning.gans.generator import Generator
from modelzoo.learning.gans.paper import networks as paper
from modelzoo.learning.gans.quick import discriminator as quick_discriminator
from modelzoo.learning.gans.quick import generators as quick

BASELINES = {"quick": quick.Baseline, "paper": paper.Baseline}
K_GANS = {"quick": quick.KGan, "paper": paper.KGan}
DISCRIMINATORS = {"quick": quick_discriminator.Discriminator, "paper": paper.Discriminator}


def build_generator(blueprint: Blueprint) -> Generator:
    return (K_GANS if blueprint.architecture.slots else BASELINES)[blueprint.recipe](blueprint)


def build_discriminator(blueprint: Blueprint) -> nn.Module:
    discriminator = DISCRIMINATORS[blueprint.recipe](blueprint)
    if blueprint.settings.spectral_norm:
        for layer in list(discriminator.modules()):
            if isinstance(layer, nn.Conv2d | nn.Linear):
                spectral_norm(layer)
    return discriminator
