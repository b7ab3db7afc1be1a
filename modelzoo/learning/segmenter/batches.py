"""Where a segmenter's training batches come from: (B, C, H, W) images and (B, H, W) labels."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from modelzoo.learning.gans.generator import Generator
from modelzoo.learning.gans.sampling import draw_latents
from modelzoo.learning.pixels import to_tensor
from modelzoo.learning.precision import full_precision
from modelzoo.learning.segmenter.labels import generated_labels, true_labels

Batches = Callable[[np.random.Generator, int], tuple[Tensor, Tensor]]


def from_generator(generator: Generator) -> Batches:
    @torch.no_grad()
    def draw(rng: np.random.Generator, count: int) -> tuple[Tensor, Tensor]:
        latents = draw_latents(generator, count, rng)
        with full_precision(latents):  # as its pools are drawn, whatever the segmenter learns in
            scenes = generator(latents)
        return scenes.images, generated_labels(scenes)

    return draw


def from_truth(images: np.ndarray, masks: np.ndarray, kind: str, device: torch.device) -> Batches:
    def draw(rng: np.random.Generator, count: int) -> tuple[Tensor, Tensor]:
        chosen = rng.integers(len(images), size=count)
        labels = torch.from_numpy(true_labels(masks[chosen], kind)).to(device)
        return to_tensor(images[chosen], device), labels

    return draw
