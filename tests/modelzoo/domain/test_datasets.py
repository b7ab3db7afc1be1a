import numpy as np
import pytest

from analysis.errors import InputError
from modelzoo.domain.datasets import open_scenes, prepare_dataset


def prepare(digits, name, seed):
    return prepare_dataset(name, "rgb-occluded", digits, size=16, count=200, seed=seed)


def test_the_seed_decides_the_scenes(dataset, digits):
    scenes = open_scenes(dataset, "train")
    assert scenes.shape == (200, 16, 16, 3)
    assert np.array_equal(scenes, open_scenes(prepare(digits, "same", 0), "train"))
    assert not np.array_equal(scenes, open_scenes(prepare(digits, "other", 1), "train"))


def test_a_dataset_is_reused_and_never_replaced(dataset, digits):
    assert prepare(digits, dataset.name, 0) == dataset
    with pytest.raises(InputError, match="exists with another seed"):
        prepare(digits, dataset.name, 1)
