"""A U-Net points each pixel at its object, and pixels that point alike form one output."""

import torch
from torch import Tensor, nn
from torch.nn.functional import logsigmoid, pixel_shuffle, softplus

from modelzoo.learning.precision import full_precision

SIDE_MULTIPLE = 16
TRAITS = 4  # two are a position, and the others whatever else tells objects apart
# Positions are in this share of a training scene's side.
UNIT = 1 / 16
MEAN_SHIFTS = 2
SHADES, CONTRAST = 8, 8
CERTAIN = -30.0


def _layer(before: int, after: int, side: int = 3, stride: int = 1) -> nn.Module:
    convolution = nn.Conv2d(before, after, side, stride, (side - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(after), nn.ReLU(inplace=True))


def _doubling(before: int, after: int) -> nn.Module:
    return nn.ConvTranspose2d(before, after, 2, 2)


class Segmenter(nn.Module):
    """(B, C, H, W) images to (B, 1 + slots, H, W) log-probabilities. Sides are multiples of 16.

    Plain outputs would have to agree across the whole image on which object is whose. Grouping
    needs no such agreement, so what is learned in one place holds in every other.
    """

    def __init__(self, channels: int, size: int, slots: int, width: int) -> None:
        super().__init__()
        self.channels, self.size, self.slots = channels, size, slots
        self.half_size = _layer(channels, width, 4, 2)
        self.quarter_size = _layer(width, 2 * width, 4, 2)
        self.eighth_size = nn.Sequential(
            _layer(2 * width, 4 * width, 4, 2),
            _layer(4 * width, 4 * width),
            _layer(4 * width, 4 * width),
            _doubling(4 * width, 2 * width),
        )
        self.up_from_quarter = nn.Sequential(
            _layer(2 * width, 2 * width), _doubling(2 * width, width)
        )
        self.up_from_half = nn.Sequential(
            _layer(width, 2 * width), nn.Conv2d(2 * width, 4 * (2 + TRAITS), 1)
        )
        # Edges are a pixel wide, so each pixel's own colour has a say at full size.
        self.by_pixel = nn.Sequential(
            nn.Linear(channels, SHADES), nn.Tanh(), nn.Linear(SHADES, 2 + TRAITS)
        )
        self.repeat_penalty = nn.Parameter(torch.tensor(1.0))

    def forward(self, images: Tensor) -> Tensor:
        return self.outputs_and_traits(images)[0]

    def outputs_and_traits(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """Pixels are grouped by their (B, TRAITS, pixels) traits."""
        half = self.half_size(images.contiguous(memory_format=torch.channels_last))
        quarter = self.quarter_size(half)
        half = half + self.up_from_quarter(quarter + self.eighth_size(quarter))
        drawn = pixel_shuffle(self.up_from_half(half).contiguous(), 2)
        with full_precision(images):
            own = self.by_pixel(CONTRAST * images.flatten(2).mT).mT
            return self._group(drawn.float().flatten(2) + own, *images.shape[2:])

    def _group(self, drawn: Tensor, height: int, width: int) -> tuple[Tensor, Tensor]:
        inked, sureness, traits = drawn.split([1, 1, TRAITS], dim=1)  # (B, ..., pixels)
        grid = torch.cartesian_prod(
            *(torch.arange(n, device=drawn.device) for n in (height, width))
        )
        positions = (grid - grid.new_tensor([height, width]) / 2).T / (UNIT * self.size)
        traits = traits + nn.functional.pad(positions, [0, 0, 0, TRAITS - 2])

        weights = self._members(traits.detach(), inked.detach().sigmoid()) * sureness.sigmoid()
        centres = weights @ traits.mT / (weights.sum(dim=2, keepdim=True) + 1e-9)  # (B, K, TRAITS)
        # With fewer objects than slots, a later centre repeats an earlier one and gives way.
        gaps = (centres[:, :, None] - centres[:, None]).square().sum(dim=-1)
        repeats = softplus(4 * (self.repeat_penalty - gaps)).tril(-1).sum(dim=2, keepdim=True)
        nearness = 2 * centres @ traits - centres.square().sum(dim=2, keepdim=True)
        shares = ((nearness - repeats) * sureness.sigmoid()).log_softmax(dim=1)
        outputs = torch.cat([logsigmoid(-inked), logsigmoid(inked) + shares], dim=1)
        return outputs.unflatten(2, (height, width)), traits

    def _members(self, traits: Tensor, inked: Tensor) -> Tensor:
        """(B, K, pixels): one after another, the densest groups of pixels that none has taken."""
        lengths = traits.square().sum(dim=1, keepdim=True)

        def near(centre: Tensor) -> Tensor:
            squared = lengths - 2 * centre @ traits + centre.square().sum(dim=2, keepdim=True)
            return (-squared).clamp(CERTAIN, 0).exp()

        free, members = inked.square(), []
        for _ in range(self.slots):
            centre = traits.gather(2, free.argmax(2, keepdim=True).expand(-1, TRAITS, -1)).mT
            for _ in range(MEAN_SHIFTS):
                weights = near(centre) * free
                centre = weights @ traits.mT / (weights.sum(dim=2, keepdim=True) + 1e-9)
            taken = near(centre)
            members.append(taken * free)
            free = free * (1 - taken.pow(1 / 8))
        return torch.cat(members, dim=1)
