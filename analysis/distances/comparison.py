"""Every distance at once."""

from typing import NamedTuple

from analysis.distances.feature_sets import FeatureSet
from analysis.distances.frechet import frechet_distance
from analysis.distances.kernel import kernel_distance
from analysis.distances.precision_recall import precision_and_recall


class Distances(NamedTuple):
    frechet: float
    kernel: float
    precision: float
    recall: float


def compare(generated: FeatureSet, real: FeatureSet) -> Distances:
    return Distances(
        frechet_distance(generated.gaussian, real.gaussian),
        kernel_distance(generated.sample, real.sample),
        *precision_and_recall(generated.sample, real.sample),
    )
