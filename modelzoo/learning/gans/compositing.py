"""Place objects on the canvas, and combine them into one image."""

import torch
from torch import Tensor

from modelzoo.learning.gans.generator import Scenes

THRESHOLD = 0.1


def place(patches: Tensor, centres: Tensor, size: int) -> Tensor:
    """Put (..., P, P) patches on (..., size, size) canvases, interpolating bilinearly.

    Centres are (..., 2) as row and column, with the canvas's edges at -1 and 1. Two small matrix
    products do what `grid_sample` would, with a much cheaper backward pass.
    """
    side = patches.shape[-1]
    corners = (centres + 1) * (size / 2) - side / 2
    pixels = torch.arange(size, device=patches.device)
    distances = pixels[:, None] - pixels[:side] - corners[..., None, None]  # (..., 2, size, P)
    rows, columns = (1 - distances.abs()).clamp(min=0).unbind(-3)
    return rows @ patches @ columns.mT


def add_up(objects: Tensor, background: Tensor | None = None) -> Scenes:
    """The paper's equation 2, clipped."""
    total = objects.sum(dim=1) if background is None else objects.sum(dim=1) + background
    return Scenes(total.clamp(0, 1), objects, None, background)


def lay_over(
    colours: Tensor, alphas: Tensor, background: Tensor | None = None, depths: Tensor | None = None
) -> Scenes:
    """The paper's equation 6, over black if there is no background.

    The first object is in front or, given (B, K) depths, the one of least depth.
    """
    ordered = colours, alphas
    if depths is not None:
        scenes = torch.arange(len(depths), device=depths.device)[:, None]
        order = depths.argsort(dim=1, stable=True)
        ordered = colours[scenes, order], alphas[scenes, order]
    image = alphas.new_zeros(()) if background is None else background
    for colour, alpha in zip(*(tensor.unbind(1)[::-1] for tensor in ordered), strict=True):
        image = torch.lerp(image, colour, alpha)
    return Scenes(image, colours, alphas, background)


def thresholded_alphas(objects: Tensor) -> Tensor:
    """Opaque wherever any colour channel is above the threshold."""
    return (objects.amax(dim=2, keepdim=True) > THRESHOLD).to(objects.dtype)
