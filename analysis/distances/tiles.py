"""All pairs of two sets of vectors, a tile at a time, so that no N×N matrix is ever held."""

from collections.abc import Iterator

import numpy as np

SIDE = 1024


def tiles(a: np.ndarray, b: np.ndarray) -> Iterator[tuple[slice, slice, np.ndarray]]:
    """Yield rows of `a`, rows of `b`, and their dot products in float64."""
    for top in range(0, len(a), SIDE):
        rows = slice(top, top + SIDE)
        block = a[rows].astype(np.float64)
        for left in range(0, len(b), SIDE):
            columns = slice(left, left + SIDE)
            yield rows, columns, block @ b[columns].astype(np.float64).T


def squared_norms(vectors: np.ndarray) -> np.ndarray:
    return np.einsum("nd,nd->n", vectors, vectors, dtype=np.float64)
