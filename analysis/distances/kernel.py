"""The kernel distance, known as KID on Inception's features."""

import numpy as np

from analysis.distances.tiles import squared_norms, tiles


def kernel_distance(a: np.ndarray, b: np.ndarray) -> float:
    """The unbiased MMD² under the kernel (x·y / d + 1)³ (Bińkowski et al., 2018).

    It is taken over all pairs. That is the value which averaging over random subsets estimates,
    so there is no subset size to choose. Near zero it can be negative.
    """
    return float(_within(a) + _within(b) - 2 * _kernel_sum(a, b) / (len(a) * len(b)))


def _within(vectors: np.ndarray) -> float:
    diagonal = np.sum((squared_norms(vectors) / vectors.shape[1] + 1) ** 3)
    return (_kernel_sum(vectors, vectors) - diagonal) / (len(vectors) * (len(vectors) - 1))


def _kernel_sum(a: np.ndarray, b: np.ndarray) -> float:
    bases = (products / a.shape[1] + 1 for _, _, products in tiles(a, b))
    return float(sum(np.vdot(base, base * base) for base in bases))
