"""Precision and recall by nearest neighbours (Kynkäänniemi et al., 2019)."""

import math
from collections.abc import Iterator

import numpy as np

from analysis.distances.tiles import squared_norms, tiles

NEIGHBOURS = 3
ROUNDING = 1e-12


def precision_and_recall(generated: np.ndarray, real: np.ndarray) -> tuple[float, float]:
    """The share of generated points near a real one, and of real points near a generated one.

    Near is within that point's distance to its third neighbour. Fewer than four points give NaN.
    """
    if min(len(generated), len(real)) <= NEIGHBOURS:
        return math.nan, math.nan
    generated_reach, real_reach = _squared_reach(generated), _squared_reach(real)
    realistic, covered = np.zeros(len(generated), bool), np.zeros(len(real), bool)
    for rows, columns, distances in _squared_distances(generated, real):
        realistic[rows] |= (distances <= real_reach[columns]).any(axis=1)
        covered[columns] |= (distances <= generated_reach[rows, None]).any(axis=0)
    return float(realistic.mean()), float(covered.mean())


def _squared_reach(points: np.ndarray) -> np.ndarray:
    nearest = np.full((len(points), NEIGHBOURS + 1), np.inf)  # a point is nearest to itself
    for rows, _, distances in _squared_distances(points, points):
        candidates = np.concatenate([nearest[rows], distances], axis=1)
        nearest[rows] = np.partition(candidates, NEIGHBOURS, axis=1)[:, : NEIGHBOURS + 1]
    return nearest.max(axis=1) + ROUNDING * squared_norms(points)


def _squared_distances(a: np.ndarray, b: np.ndarray) -> Iterator[tuple[slice, slice, np.ndarray]]:
    a_norms, b_norms = squared_norms(a), squared_norms(b)
    for rows, columns, products in tiles(a, b):
        yield rows, columns, a_norms[rows, None] + b_norms[columns] - 2 * products
