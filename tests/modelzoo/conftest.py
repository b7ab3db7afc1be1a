import pytest

from modelzoo.domain.datasets import prepare_dataset


@pytest.fixture
def dataset(db, digits):
    return prepare_dataset("scenes", "rgb-occluded", digits, size=16, count=200, seed=0)
