"""`compute_fid` beside torch-fidelity on two folders, with the same Inception and weights.

The weights are untrained, so that nothing is downloaded: python -m benchmarks.fid_speed [IMAGES]
"""

import json
import sys
import tempfile
from itertools import islice
from pathlib import Path

import torch
from PIL import Image
from safetensors.torch import save_file

from benchmarks.processes import PIXELJURY, Measured, measure
from benchmarks.untrained_inception import untrained_inception_weights
from modelzoo.learning.scenes.mnist import bundled_digits
from modelzoo.learning.scenes.multi_mnist import MultiMnist


def write_folder(folder: Path, kind: str, count: int, seed: int) -> Path:
    folder.mkdir()
    scenes = MultiMnist(kind, bundled_digits(), count).scenes(64, seed)
    for index, scene in enumerate(islice(scenes, count)):
        Image.fromarray(scene.image.squeeze()).convert("RGB").save(folder / f"{index}.png")
    return folder


def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        scratch, weights = Path(temporary), untrained_inception_weights()
        torch.save(weights, scratch / "weights.pth")
        save_file(weights, scratch / "weights.safetensors")
        environment = {
            "PIXELJURY_HOME": scratch / "home",
            "PIXELJURY_INCEPTION_WEIGHTS": scratch / "weights.safetensors",
        }
        a, other = (write_folder(scratch / f"a{s}", "independent", count, s) for s in (1, 2))
        b = write_folder(scratch / "b", "rgb-occluded", count, 3)
        large_a = write_folder(scratch / "large-a", "independent", 10 * count, 4)
        large_b = write_folder(scratch / "large-b", "rgb-occluded", 10 * count, 5)

        def ours(generated: Path, real: Path) -> Measured:
            command = ["compute_fid", generated, real, "--device", "cpu"]
            return measure(*PIXELJURY, *command, environment=environment)

        measure(*PIXELJURY, "migrate", environment=environment)
        theirs = measure(
            *(sys.executable, "-m", "torch_fidelity.fidelity", "--fid", "--json", "--silent"),
            *("--input1", a, "--input2", b, "--no-cache"),
            *("--feature-extractor-weights-path", scratch / "weights.pth"),
            environment={"CUDA_VISIBLE_DEVICES": ""},
        )
        rows = {
            "torch-fidelity, FID alone": theirs,
            "`compute_fid`, first use": ours(a, b),
            "`compute_fid`, new images against the cached reference": ours(other, b),
            "`compute_fid`, first use, ten times the images": ours(large_a, large_b),
        }
    print(f"| {count} images a side | Seconds | Peak memory |")
    for name, row in rows.items():
        print(f"| {name} | {row.seconds:.1f} | {row.peak_megabytes:,.0f} MB |")
    [their_distance] = json.loads(theirs.output).values()
    our_distance = float(rows["`compute_fid`, first use"].output.split()[-1])
    print(f"Relative difference of the distances: {abs(our_distance / their_distance - 1):.1e}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
