import numpy as np
import pytest

from analysis.frechet import Gaussian, frechet_distance


def test_diagonal_gaussians_by_hand():
    a = Gaussian(np.array([0.0, 0.0]), np.diag([1.0, 4.0]))
    b = Gaussian(np.array([3.0, 4.0]), np.diag([9.0, 1.0]))
    assert frechet_distance(a, b) == pytest.approx(25 + (1 - 3) ** 2 + (2 - 1) ** 2)


def test_a_set_is_at_no_distance_from_itself_even_with_fewer_images_than_dimensions():
    gaussian = Gaussian.fit(np.random.default_rng(0).normal(size=(10, 200)).astype(np.float32))
    assert 0 <= frechet_distance(gaussian, gaussian) < 1e-8
