"""Score a generator cheaply and with no download, to choose among one run's checkpoints."""

import math

import numpy as np
import torch
from torch import nn

from analysis.frechet import Gaussian, frechet_distance
from modelzoo.learning.gans.generators import Generator
from modelzoo.learning.gans.layers import initialise
from modelzoo.learning.gans.sampling import BATCH, scene_batches
from modelzoo.learning.pixels import to_pixels, to_tensor

SAMPLES = 2000
SEED = 2**32  # beyond the seeds that users give, so no pool holds the images that were scored


class Scorer:
    """Fréchet distance to real scenes in the features of a fixed random network. It is not FID."""

    def __init__(self, real: np.ndarray, device: torch.device) -> None:
        self.device = device
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            self.network = nn.Sequential(
                nn.Conv2d(3, 24, 4, 2, 1),
                nn.ReLU(),
                nn.Conv2d(24, 48, 4, 2, 1),
                nn.ReLU(),
                nn.Conv2d(48, 128, 3, 1, 1),
                nn.ReLU(),
                nn.AdaptiveMaxPool2d(1),
                nn.Flatten(),
            )
            initialise(self.network)
        self.network.requires_grad_(False).to(device)
        self.count = min(SAMPLES, len(real))
        batches = np.array_split(real[: self.count], math.ceil(self.count / BATCH))
        self.real = Gaussian.fit(np.concatenate([self._features(batch) for batch in batches]))

    def __call__(self, generator: Generator) -> float:
        batches = scene_batches(generator, self.count, SEED)
        features = np.concatenate([self._features(to_pixels(batch.images)) for batch in batches])
        return frechet_distance(Gaussian.fit(features), self.real)

    def _features(self, pixels: np.ndarray) -> np.ndarray:
        return self.network(to_tensor(pixels, self.device)).cpu().numpy()
