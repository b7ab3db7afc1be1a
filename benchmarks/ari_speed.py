"""Batched ARI beside scikit-learn's, called for each image: python -m benchmarks.ari_speed"""

import timeit

import numpy as np
from sklearn.metrics import adjusted_rand_score

from analysis.ari import adjusted_rand_indices
from modelzoo.learning.scenes.mnist import bundled_digits
from modelzoo.learning.scenes.multi_mnist import MultiMnist
from modelzoo.learning.scenes.source import visible_objects
from modelzoo.learning.segmenter.scores import by_colour


def main() -> None:
    scenes = list(MultiMnist("rgb-occluded", bundled_digits(), 1000).scenes(64, 0))
    truth = visible_objects(np.stack([scene.masks for scene in scenes]))
    predicted, scored = by_colour(np.stack([scene.image for scene in scenes])), truth > 0

    def theirs() -> list[float]:
        triples = zip(truth, predicted, scored, strict=True)
        return [adjusted_rand_score(true[seen], found[seen]) for true, found, seen in triples]

    def ours() -> np.ndarray:
        return adjusted_rand_indices(truth, predicted, scored)

    slow, fast = (min(timeit.repeat(one, number=1, repeat=3)) for one in (theirs, ours))
    print(f"{len(truth):,} scenes: scikit-learn {slow * 1000:.0f} ms, ours {fast * 1000:.0f} ms")
    print(f"{slow / fast:.0f} times faster; they differ by {np.abs(ours() - theirs()).max():.0e}")


if __name__ == "__main__":
    main()
