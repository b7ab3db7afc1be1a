"""How good are the demo's samples? Runs `demo`, or reuses it, and has a model judge them."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn.functional import avg_pool2d

from benchmarks.scene_judge import SceneJudge

SAMPLES = 1000
PURE = 0.15  # the most that a layer's colour may be off red, green or blue in any channel


def run_command(*arguments: object) -> None:
    subprocess.run([sys.executable, "manage.py", *map(str, arguments)], check=True)


def read_folder(folder: Path) -> Tensor:
    pixels = np.stack([np.asarray(Image.open(path)) for path in sorted(folder.glob("*.png"))])
    return torch.tensor(pixels).movedim(-1, 1) / 255


def one_colour_a_layer(judge: SceneJudge, layers: Tensor) -> Tensor:
    """Whether each scene's (K, 4, H, W) layers are one red, one green and one blue shape."""
    alphas = layers[:, :, 3]
    colours = (layers[:, :, :3] * alphas[:, :, None]).sum((3, 4)) / alphas.sum((2, 3))[..., None]
    pure = ((colours - colours.round()).abs() < PURE).all(2) & (colours.round().sum(2) == 1)
    shaped = judge.holds_one_shape(alphas.flatten(0, 1)).view(pure.shape)
    return (pure & shaped).all(1) & (colours.round().sum(1) == 1).all(1)


def report(name: str, judge: SceneJudge, scenes: Tensor, layers: Tensor | None = None) -> None:
    valid = judge.holds_one_shape(scenes.flatten(0, 1)).view(-1, 3).all(1)
    read = judge.read(scenes.flatten(0, 1))
    shares = read[read >= 0].bincount(minlength=10) / max(1, (read >= 0).sum().item())
    layered = (
        ""
        if layers is None
        else f"{(valid & one_colour_a_layer(judge, layers)).float().mean():.1%}"
    )
    legible = (read >= 0).float().mean()
    print(
        f"| {name} | {valid.float().mean():.1%} | {layered} | {legible:.1%} | {shares.min():.1%} |"
    )


def main() -> None:
    run_command("demo", "--no-serve")
    with tempfile.TemporaryDirectory() as scratch:
        kgan, gan = Path(scratch, "kgan"), Path(scratch, "gan")
        run_command(
            "sample_images", "demo-3-gan-rel", "--count", SAMPLES, "--out", kgan, "--layers"
        )
        run_command("sample_images", "demo-gan", "--count", SAMPLES, "--out", gan)
        judge = SceneJudge()
        real = judge.unseen_scenes
        print("\n| Model-judged | Valid | Valid, one a layer | Legible shapes | Rarest digit |")
        report("Real scenes", judge, real)
        report("Real scenes, blurred", judge, avg_pool2d(real, 5, 1, 2))
        report("Two real scenes in one", judge, real.maximum(real.roll(1, 0)))
        layers = read_folder(kgan / "layers").unflatten(0, (SAMPLES, -1))
        report("3-GAN rel.", judge, read_folder(kgan), layers)
        report("GAN", judge, read_folder(gan))


if __name__ == "__main__":
    main()
