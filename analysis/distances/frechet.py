"""The Fréchet distance between two sets of feature vectors."""

from dataclasses import dataclass
from typing import Self

import numpy as np

ROUNDING = 1e-12  # what is left of a set against itself, relative to the traces


@dataclass(frozen=True)
class Gaussian:
    mean: np.ndarray
    factor: np.ndarray  # any F whose FᵀF is the covariance

    @classmethod
    def of(cls, mean: np.ndarray, covariance: np.ndarray) -> Self:
        values, vectors = np.linalg.eigh(covariance)
        return cls(mean, (vectors * np.sqrt(values.clip(min=0))).T)

    @classmethod
    def of_few(cls, features: np.ndarray) -> Self:
        """With fewer images than dimensions, the centred features are themselves a factor."""
        mean = features.mean(axis=0, dtype=np.float64)
        return cls(mean, (features - mean) / np.sqrt(len(features) - 1))


def frechet_distance(a: Gaussian, b: Gaussian) -> float:
    """|m_a - m_b|² + tr(C_a + C_b - 2 (C_a C_b)^½), as in Heusel et al. (2017), in float64.

    The last trace is the sum of the singular values of F_a F_bᵀ. Unlike a general matrix
    square root, that stays real when the covariances are singular.
    """
    overlap = np.linalg.norm(a.factor @ b.factor.T, "nuc")
    traces = np.vdot(a.factor, a.factor) + np.vdot(b.factor, b.factor)
    distance = float(np.square(a.mean - b.mean).sum() + traces - 2 * overlap)
    return distance if distance > ROUNDING * traces else 0.0
