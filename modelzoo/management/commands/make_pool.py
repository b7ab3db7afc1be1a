from argparse import ArgumentParser
from typing import Any

from modelzoo.domain.pools import (
    MOST_IMAGES,
    describe_pool,
    make_pool_from_dataset,
    make_pool_from_runs,
)
from modelzoo.management.arguments import add_seed, whole_number
from modelzoo.management.base import PlainCommand
from modelzoo.models import Dataset, Run


class Command(PlainCommand):
    help = "Freeze a pool of images from runs' best checkpoints, or from a dataset's hold-out."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME")
        source = parser.add_mutually_exclusive_group(required=True)
        source.add_argument("--runs", metavar="RUN", nargs="+")
        source.add_argument("--dataset")
        parser.add_argument(
            "--per-run", type=whole_number(1, MOST_IMAGES), default=100, help="default 100"
        )
        add_seed(parser)

    def handle(self, *, name: str, per_run: int, seed: int, **options: Any) -> None:
        if options["runs"]:
            runs = [Run.objects.named(run) for run in options["runs"]]
            pool = make_pool_from_runs(name, runs, per_run=per_run, seed=seed)
        else:
            dataset = Dataset.objects.named(options["dataset"])
            pool = make_pool_from_dataset(name, dataset, count=per_run, seed=seed)
        self.say(describe_pool(pool))
