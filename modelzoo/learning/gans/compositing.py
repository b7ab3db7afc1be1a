"""Place objects on the canvas, and lay them over one another."""

import torch
from torch import Tensor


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


def composite(colours: Tensor, alphas: Tensor, depths: Tensor) -> Tensor:
    """The paper's equation 6 over black, with the layer of least depth in front.

    Takes colours (B, K, 3), alphas (B, K, H, W) and depths (B, K); gives (B, 3, H, W).
    """
    scenes = torch.arange(len(depths), device=depths.device)[:, None]
    order = depths.argsort(dim=1, stable=True)
    visible = []
    uncovered = torch.ones_like(alphas[:, 0])
    for alpha in alphas[scenes, order].unbind(1):
        visible.append(alpha * uncovered)
        uncovered = uncovered - visible[-1]
    return torch.einsum("bkhw,bkc->bchw", torch.stack(visible, 1), colours[scenes, order])
