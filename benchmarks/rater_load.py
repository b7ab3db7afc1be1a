"""The rater site under simulated raters: latency, safety, and throughput beside two peers."""

import argparse
import tempfile
import threading
from itertools import islice
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.load import peers
from benchmarks.load.crowd import Outcome, run_crowd
from benchmarks.load.ours import Site
from modelzoo.learning.scenes.mnist import bundled_digits
from modelzoo.learning.scenes.multi_mnist import MultiMnist

PACED = {"raters": 200, "seconds": 40, "pause": 4}
SATURATED = {"raters": 16, "seconds": 15, "pause": 0}
SATURATED_ITEMS = 3000


def report(name: str, outcome: Outcome, audit: str = "") -> None:
    median, slow = np.percentile(outcome.latencies, [50, 95]) * 1000
    rate = len(outcome.latencies) / outcome.seconds
    errors = f"{len(outcome.errors)} {outcome.errors[:1] or ''}"
    print(f"| {name} | {rate:.1f} | {median:.0f} | {slow:.0f} | {errors} | {audit} |", flush=True)


def measure_ours(name: str, site: Site) -> None:
    for items in (1000, 100_000):
        with site.new_study(items) as (arrive, _):
            outcome = run_crowd(arrive, **PACED)
        report(f"{name}, 200 paced raters, {items:,} items", outcome, site.audit())
    with site.new_study(SATURATED_ITEMS) as (arrive, _):
        outcome = run_crowd(arrive, **SATURATED)
    report(f"{name}, saturated", outcome, site.audit())
    with site.new_study(SATURATED_ITEMS) as (arrive, kill):
        threading.Timer(5, kill).start()
        run_crowd(arrive, **SATURATED)
    print(f"| {name}, killed while saturated | | | | | {site.audit()} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres", metavar="URL", help="an empty database")
    parser.add_argument("--potato", type=Path, help="its program, in an environment of its own")
    parser.add_argument("--label-studio", type=Path, help="likewise")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        scratch, images = Path(temporary), Path(temporary, "images")
        images.mkdir()
        scenes = MultiMnist("rgb-occluded", bundled_digits(), 1000).scenes(64, seed=0)
        for number, scene in enumerate(islice(scenes, 1000)):
            Image.fromarray(scene.image).save(images / f"{number}.png")

        print("| | Answers a second | Median ms | 95th percentile | Errors | Answers |")
        for peer, program in (
            (peers.potato, options.potato),
            (peers.label_studio, options.label_studio),
        ):
            if program:
                with peer(program, scratch / peer.__name__, images, SATURATED_ITEMS) as arrive:
                    report(f"{peer.__name__}, saturated", run_crowd(arrive, **SATURATED))
        measure_ours("SQLite", Site(scratch / "sqlite", images, ""))
        if options.postgres:
            measure_ours("PostgreSQL", Site(scratch / "postgres", images, options.postgres))


if __name__ == "__main__":
    main()
