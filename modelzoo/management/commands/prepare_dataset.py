from argparse import ArgumentParser
from typing import Any

from modelzoo.domain.datasets import MOST_SCENES, kind_of, open_source, prepare_dataset
from modelzoo.learning.scenes.kinds import FOLDER, KINDS
from modelzoo.management.arguments import add_seed, user_path, whole_number
from modelzoo.management.base import PlainCommand
from modelzoo.models import Dataset

SOURCES = {
    "mnist": "MNIST's IDX files",
    "cifar10": "CIFAR-10's binary version",
    "images": "CLEVR, or any folder or zip of images",
}
SIZES = range(16, 257, 16)


class Command(PlainCommand):
    help = "Prepare one of the paper's datasets, or your own. Sources not given are downloaded."

    def add_arguments(self, parser: ArgumentParser) -> None:
        names = ", ".join(kind for kind in KINDS if kind != FOLDER)
        parser.add_argument("name", metavar="NAME", help=f"{names}, or another with --images")
        for source, description in SOURCES.items():
            parser.add_argument(f"--{source}", type=user_path, metavar="PATH", help=description)
        parser.add_argument(
            "--size", type=int, choices=SIZES, metavar="PX", help="default 64, and 128 for clevr"
        )
        parser.add_argument(
            "--count",
            type=whole_number(100, MOST_SCENES),
            help="Multi-MNIST training scenes (default 50,000); the hold-out has a fifth as many",
        )
        parser.add_argument("--as", dest="alias", metavar="NAME", help="keep it under this name")
        add_seed(parser)

    def handle(self, *, name: str, alias: str | None, seed: int, **options: Any) -> None:
        paths = {source: options[source] for source in SOURCES if options[source]}
        kind = kind_of(name, paths)
        name = alias or (name if kind == FOLDER else kind)
        Dataset.check_name(name)
        with open_source(kind, paths, options["count"]) as source:
            size = options["size"] or KINDS[kind].size
            dataset = prepare_dataset(name, kind, source, size=size, seed=seed)
        self.say(
            f"Dataset {dataset.name} is ready: {dataset.train_count:,} training and "
            f"{dataset.holdout_count:,} hold-out scenes of {size} px."
        )
