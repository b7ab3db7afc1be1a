import pytest

from modelzoo.domain.datasets import prepare_dataset
from modelzoo.learning.scenes.multi_mnist import MultiMnist


@pytest.fixture
def dataset(db, digits):
    source = MultiMnist("rgb-occluded", digits, 200)
    return prepare_dataset("scenes", "rgb-occluded", source, size=16, seed=0)
