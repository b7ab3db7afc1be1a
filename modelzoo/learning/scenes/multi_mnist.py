"""RGB Occluded Multi-MNIST: a red, a green and a blue digit, in random places and depth order."""

from collections.abc import Iterator

import numpy as np
from PIL import Image

CANVAS = 64
DIGIT_BOX = 28
COLOURS = np.eye(3, dtype=np.float32)


def rgb_occluded_scenes(
    digits: np.ndarray, count: int, size: int, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """Yield `count` (size, size, 3) uint8 scenes drawn from (N, 28, 28) uint8 digits."""
    for _ in range(count):
        chosen = digits[rng.integers(len(digits), size=len(COLOURS))]
        corners = rng.integers(CANVAS - DIGIT_BOX + 1, size=(len(COLOURS), 2))
        scene = Image.fromarray(paint(chosen, rng.permutation(COLOURS), corners))
        yield np.asarray(scene.resize((size, size), Image.Resampling.BOX))


def paint(digits: np.ndarray, colours: np.ndarray, corners: np.ndarray) -> np.ndarray:
    """Paint digits on black, back to front. A digit's ink is its opacity."""
    canvas = np.zeros((CANVAS, CANVAS, 3), np.float32)
    for digit, colour, (top, left) in zip(digits, colours, corners, strict=True):
        box = canvas[top : top + DIGIT_BOX, left : left + DIGIT_BOX]
        box += (colour - box) * (digit[..., None] / np.float32(255))
    return (canvas * 255).round().astype(np.uint8)
