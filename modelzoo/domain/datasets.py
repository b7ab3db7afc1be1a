"""Prepare datasets, and open their scenes."""

from pathlib import Path
from typing import Literal

import numpy as np
from numpy.lib import format as npy

from analysis.errors import InputError
from modelzoo import storage
from modelzoo.learning.scenes.mnist import Digits, download_mnist, read_mnist
from modelzoo.learning.scenes.multi_mnist import rgb_occluded_scenes
from modelzoo.models import Dataset
from modelzoo.progress import progress_bar

SCENE_KINDS = {"rgb-occluded": rgb_occluded_scenes}
SIZES = (16, 32, 48, 64)
MOST_SCENES = 1_000_000
TRAINING_SCENES_PER_HOLDOUT = 5


def load_digits(mnist: Path | None) -> Digits:
    return read_mnist(mnist) if mnist else download_mnist(storage.locate("downloads/mnist"))


def prepare_dataset(
    name: str, kind: str, digits: Digits, *, size: int, count: int, seed: int
) -> Dataset:
    """Draw the scenes, unless the very same dataset is there already."""
    facts = {
        "kind": kind,
        "size": size,
        "train_count": count,
        "holdout_count": count // TRAINING_SCENES_PER_HOLDOUT,
        "seed": seed,
        "source_digest": digits.digest(),
    }
    dataset = Dataset(name=name, **facts)

    def write(folder: Path) -> None:
        train_rng, holdout_rng = np.random.default_rng(seed).spawn(2)
        _draw(dataset, folder / "train.npy", digits.train, dataset.train_count, train_rng)
        _draw(dataset, folder / "holdout.npy", digits.holdout, dataset.holdout_count, holdout_rng)

    def record(folder: str) -> None:
        dataset.folder = folder
        dataset.save()

    with storage.exclusively(Dataset, name):
        existing = Dataset.objects.find(name)
        if existing is None:
            storage.store_folder(f"datasets/{name}", write, record)
            return dataset
    if differing := [key for key, value in facts.items() if getattr(existing, key) != value]:
        raise InputError(
            f"The dataset {existing.name!r} exists with another {differing[0].replace('_', ' ')}. "
            "Give the new one a name with --as."
        )
    return existing


def open_scenes(dataset: Dataset, split: Literal["train", "holdout"]) -> np.ndarray:
    """(N, size, size, 3) uint8, read from disk as it is used."""
    return np.load(storage.locate(dataset.folder) / f"{split}.npy", mmap_mode="r")


def _draw(
    dataset: Dataset, path: Path, digits: np.ndarray, count: int, rng: np.random.Generator
) -> None:
    scenes = SCENE_KINDS[dataset.kind](digits, count, dataset.size, rng)
    shape = (count, dataset.size, dataset.size, 3)
    # Streamed, not mapped: a full disk is then an error and not a crash.
    with path.open("wb") as file:
        npy.write_array_header_1_0(file, {"descr": "|u1", "fortran_order": False, "shape": shape})
        for scene in progress_bar(f"{path.stem} scenes", scenes, total=count):
            file.write(scene.tobytes())
