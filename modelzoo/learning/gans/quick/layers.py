"""The convolutional stacks that generators and the discriminator are made of."""

import torch
from torch import Tensor, nn

LEAK = 0.2
HIDDEN = 128
NARROWEST = 16
# Pixels start at sigmoid(-2), nearly empty: a layer that starts full tends to stay so.
START_LOGIT = -2.0


def halvings(size: int) -> int:
    """How many stride-2 layers lie between `size` and a grid of about 4×4."""
    return 1 + halvings(size // 2) if size > 4 and size % 2 == 0 else 0


class Decoder(nn.Module):
    """(N, latent_size) to (N, channels, size, size) in [0, 1], as a narrow DCGAN."""

    def __init__(
        self,
        latent_size: int,
        size: int,
        channels: int,
        width: int,
        start_logit: float = START_LOGIT,
    ) -> None:
        super().__init__()
        self.start_logit = start_logit
        grid = size >> halvings(size)
        layers: list[nn.Module] = [
            nn.Linear(latent_size, HIDDEN),
            nn.LeakyReLU(LEAK),
            nn.Linear(HIDDEN, width * grid**2),
            nn.Unflatten(1, (width, grid, grid)),
        ]
        widths = [max(NARROWEST, width >> level) for level in range(halvings(size))]
        for before, after in zip(widths, [*widths[1:], channels], strict=True):
            layers += [nn.LeakyReLU(LEAK), nn.ConvTranspose2d(before, after, 4, 2, 1)]
        self.layers = nn.Sequential(*layers)
        initialise(self)

    def forward(self, latents: Tensor) -> Tensor:
        unit_variance = latents * 3**0.5
        return torch.sigmoid(self.layers(unit_variance) + self.start_logit)


def initialise(network: nn.Module) -> None:
    """LeCun's scale. PyTorch's default shrinks the signal at each layer, and nothing renorms it."""
    for layer in network.modules():
        if isinstance(layer, nn.ConvTranspose2d):
            fan_in = layer.in_channels * 4  # at stride 2, a quarter of a 4×4 kernel meets a pixel
        elif isinstance(layer, nn.Linear | nn.Conv2d):
            fan_in = layer.weight[0].numel()
        else:
            continue
        nn.init.normal_(layer.weight, std=fan_in**-0.5)
        if layer.bias is not None:
            nn.init.zeros_(layer.bias)
