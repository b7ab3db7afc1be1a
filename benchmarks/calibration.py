"""Do the intervals, the stopping rule and the planner keep their word? Simulated raters only.

python -m benchmarks.calibration [coverage | others | looking | planner] [SEED]
"""

import math
import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from analysis.votes import estimates
from analysis.votes.planning import smallest_plan
from analysis.votes.results import analyse
from analysis.votes.sequential import MODELS, POOLS, STAKES, anytime_share, next_look
from analysis.votes.simulation import Design, SimulatedStudy, World, simulate

STUDIES = 1000
COVERAGE_STUDIES = 5000  # with 1,000, chance alone moves the width by 2%
RUNS = (3, 5, 10)
IMAGES_PER_RUN = 100
SPREADS = (0, 0.08)
CELLS = list(product(RUNS, SPREADS, SPREADS))
NORMAL = 1.959964

Cell = tuple[int, float, float]


def studies(
    share: float, cell: Cell, seed: int, count: int = STUDIES, **changes: int
) -> Iterator[SimulatedStudy]:
    runs, run_spread, rater_spread = cell
    rng = np.random.default_rng([seed, runs, run_spread > 0, rater_spread > 0])
    world = World(share, run_spread=run_spread, rater_spread=rater_spread)
    design = replace(Design(runs, runs * IMAGES_PER_RUN), **changes)
    return (simulate(world, design, rng) for _ in range(count))


def covered(found: list[estimates.Estimate], truth: float) -> str:
    return f"{np.mean([one.low <= truth <= one.high for one in found]):.1%}"


def coverage(seed: int, cell: Cell) -> list[object]:
    found, naive = [], []
    for study in studies(0.6, cell, seed, COVERAGE_STUDIES):
        found.append(estimates.share((1, study.primary())))
        votes = study.scores[study.asked]
        naive.append(abs(votes.mean() - 0.6) <= NORMAL * votes.std() / math.sqrt(len(votes)))
    warranted = 2 * NORMAL * np.std([one.value for one in found])
    width = np.mean([one.high - one.low for one in found]) / warranted
    return [*cell, covered(found, 0.6), f"{np.mean(naive):.1%}", f"{width:.2f}"]


def others(seed: int, cell: Cell) -> list[object]:
    """Through the whole of `analyse`. The truth of a majority is its mean over all studies."""
    rng, majorities, strengths, differences = np.random.default_rng(seed), [], [], []
    for study, twin in zip(studies(0.6, cell, seed), studies(0.5, cell, seed + 1), strict=True):
        results = analyse(study.answers(rng))
        majorities.append(results.rows("majority_share")[0].estimate)
        strengths.append(results.rows("strength")[0].estimate)
        ours, theirs = study.primary(), twin.primary()
        theirs = replace(theirs, raters=theirs.raters + 10**6)
        differences.append(estimates.difference(ours, theirs, of_shares=True))
    truths = np.mean([one.value for one in majorities]), math.log(0.55 / 0.35) / 2, 0.1
    return [*cell, *map(covered, (majorities, strengths, differences), truths)]


def stopping_point(study: SimulatedStudy, claim: str, looks: Iterable[int]) -> int | None:
    """After how many items the rule stops."""
    for items in looks:
        estimate = anytime_share(study.primary(items), claim)
        if estimate.low > 0.5 or estimate.high < 0.5:
            return items
    return None


def scheduled_looks(last: int) -> Iterator[int]:
    items = 5
    while items <= last:
        yield items
        items = next_look(items)


def telling_looks(by_item: np.ndarray) -> list[int]:
    """Those at which the sequence rules out a half before it is widened. No other can stop."""
    gains = np.outer([*STAKES, *-STAKES], 2 * by_item - 1)
    wealth = np.exp(np.log1p(gains).cumsum(axis=1)).mean(axis=0)
    return (np.flatnonzero(wealth > 1 / 0.05) + 1).tolist()


def looking(seed: int, cell: Cell) -> list[object]:
    """A look after every item or, where runs differ and so the pools do, at the rule's own."""
    wins = {POOLS: 0, MODELS: 0, "naive": 0}
    for study in studies(0.5, cell, seed):
        by_item = study.scores[:, :2].mean(axis=1)
        counts = np.arange(1, len(by_item) + 1)
        z = np.cumsum(by_item - 0.5) / np.sqrt(counts) / by_item.std()
        wins["naive"] += bool((abs(z[9:]) > NORMAL).any())
        looks = telling_looks(by_item)
        if cell[1]:
            looks = sorted(set(looks) & set(scheduled_looks(len(by_item))))
        for claim in (POOLS, MODELS)[cell[1] > 0 :]:
            wins[claim] += stopping_point(study, claim, looks) is not None
    shares = [f"{count / STUDIES:.1%}" for count in wins.values()]
    return [*cell, "" if cell[1] else shares[0], *shares[1:]]


def saving(seed: int, cell: Cell) -> list[object]:
    votes = [
        study.asked[: stopping_point(study, POOLS, scheduled_looks(1000))].sum()
        for study in studies(0.7, cell, seed, items=1000)
    ]
    return [*cell, f"{np.mean(votes):.0f}", f"{np.percentile(votes, 90):.0f}"]


def planner(seed: int, case: tuple[float, int]) -> list[object]:
    """The planned size, run through the whole of `analyse` on other seeds."""
    world, rng = World(case[0]), np.random.default_rng([seed, 99])
    plan = smallest_plan(world, Design(case[1], case[1]), 0.8)
    wins = 0
    for _ in range(STUDIES):
        results = analyse(simulate(world, plan.design, rng).answers(rng))
        [share], [p] = results.rows("vote_share"), results.rows("vote_share_p")
        wins += p.estimate.value < 0.05 and share.estimate.value > 0.5
    return [*case, plan.design.items, f"{plan.power:.1%}", f"{wins / STUDIES:.1%}"]


HEAD = "Runs | Run spread | Rater spread"
PARTS = {
    "coverage": (coverage, CELLS, f"{HEAD} | Covered | Naive | Width over warranted"),
    "others": (others, CELLS, f"{HEAD} | Majority share | Strength | Difference"),
    "looking": (looking, CELLS, f"{HEAD} | False wins: pools | Models | Naive"),
    "saving": (
        saving,
        [(10, 0, 0), (10, 0, 0.08)],
        f"{HEAD} | Mean votes at 70% | 90th percentile",
    ),
    "planner": (
        planner,
        [(0.6, 10), (0.6, 20), (0.7, 3), (0.7, 10)],
        "Share | Runs | Images | Stated | Found",
    ),
}

if __name__ == "__main__":
    names = [word for word in sys.argv[1:] if word in PARTS] or list(PARTS)
    seed = next((int(word) for word in sys.argv[1:] if word.isdecimal()), 0)
    with ProcessPoolExecutor() as processes:
        for measure, cases, header in (PARTS[name] for name in names):
            print(f"\n| {header} |")
            for row in processes.map(partial(measure, seed), cases):
                print("|", " | ".join(map(str, row)), "|", flush=True)
