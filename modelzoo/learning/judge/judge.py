"""Train the judge, and have it look at scenes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from modelzoo.learning.judge.cutouts import Cutouts, on_canvas
from modelzoo.learning.judge.networks import CLASSES, Finder, Reader, views_of
from modelzoo.learning.pixels import to_tensor
from modelzoo.learning.scenes.multi_mnist import CANVAS, DIGIT_BOX

SCENES = 5000
BATCH = 32
RATE = 6e-3
STEEPEST = 24  # how many of an object's steps from pixel to pixel show how crisp it is
CRISP_QUANTILE, CRISP_MARGIN = 0.01, 0.85


@dataclass(frozen=True)
class Findings:
    """What the judge sees in B scenes: N objects in all, in the order of their scenes."""

    counts: Tensor  # (B, C) objects of each colour
    stray: Tensor  # (B,) the share of a scene's brightness that belongs to no object
    scene: Tensor  # (N,)
    beliefs: Tensor  # (N, 10) log-probabilities of the digits
    crispness: Tensor  # (N,) from 1 on, as crisp as real digits are


class Judge(nn.Module):
    least_steepness: Tensor

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.finder, self.reader = Finder(channels), Reader(channels)
        self.register_buffer("least_steepness", torch.ones(()))
        self.to(memory_format=torch.channels_last)

    @torch.no_grad()
    def look_at(self, images: Tensor) -> Findings:
        """Images are (B, C, size, size) in [0, 1]."""
        images = on_canvas(images)
        counts, centres = self.finder.find(images)
        found = torch.arange(centres.shape[2]) < counts[..., None]
        scene, colour, _ = found.nonzero().unbind(1)
        views = views_of(images[scene], centres[found], colour)
        beliefs = self.reader(views).log_softmax(1) if len(views) else torch.empty(0, CLASSES)

        pixels = torch.arange(CANVAS) + 0.5
        rows, columns = ((pixels - centres[..., None]).abs() <= DIGIT_BOX / 2).unbind(-2)
        boxed = (rows * found[..., None]).float().mT @ columns.float() > 0  # (B, C, 64, 64)
        stray = (images * ~boxed).sum(dim=(1, 2, 3)) / images.sum(dim=(1, 2, 3)).clamp(min=1e-6)
        return Findings(counts, stray, scene, beliefs, _steepness(views) / self.least_steepness)


def train_judge(
    images: np.ndarray,
    masks: np.ndarray,
    labels: np.ndarray,
    steps: int,
    on_step: Callable[[], None] = lambda: None,
) -> Judge:
    cutouts = Cutouts.of(images[:SCENES], masks[:SCENES], labels[:SCENES])
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        judge = Judge(images.shape[-1])
        optimiser = torch.optim.AdamW(judge.parameters(), fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, steps, pct_start=0.1)
        for _ in range(steps):
            on_step()
            layout = cutouts.lay_out(BATCH)
            optimiser.zero_grad()
            (judge.finder.loss(layout) + judge.reader.loss(layout)).backward()
            optimiser.step()
            schedule.step()
    real = judge.eval().look_at(to_tensor(images[:500], torch.device("cpu")))
    judge.least_steepness.fill_(CRISP_MARGIN * real.crispness.quantile(CRISP_QUANTILE))
    return judge


def _steepness(views: Tensor) -> Tensor:
    """A blurred digit can still be told, so the reader's confidence does not show blur."""
    ink = views[:, 0] - views[:, 1:].sum(dim=1) / 2
    down, across = pad(ink.diff(dim=1), [0, 0, 0, 1]), pad(ink.diff(dim=2), [0, 1])
    return torch.hypot(down, across).flatten(1).topk(STEEPEST).values.mean(dim=1)
