"""The Fréchet distance between two sets of feature vectors."""

from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Gaussian:
    mean: np.ndarray
    covariance: np.ndarray

    @classmethod
    def fit(cls, features: np.ndarray) -> Self:
        """Fit to (images, dimensions) features, in float64."""
        features = features.astype(np.float64)
        return cls(features.mean(axis=0), np.atleast_2d(np.cov(features, rowvar=False)))


def frechet_distance(a: Gaussian, b: Gaussian) -> float:
    """|m_a - m_b|² + tr(C_a + C_b - 2 (C_a C_b)^½), as in Heusel et al. (2017).

    The last trace is the sum of the singular values of C_a^½ C_b^½. Unlike a general matrix
    square root, that stays real when there are fewer images than dimensions.
    """
    overlap = np.linalg.norm(_square_root(a.covariance) @ _square_root(b.covariance), "nuc")
    spread = np.trace(a.covariance) + np.trace(b.covariance) - 2 * overlap
    return max(0.0, float(np.square(a.mean - b.mean).sum() + spread))


def _square_root(covariance: np.ndarray) -> np.ndarray:
    values, vectors = np.linalg.eigh(covariance)
    return (vectors * np.sqrt(values.clip(min=0))) @ vectors.T
