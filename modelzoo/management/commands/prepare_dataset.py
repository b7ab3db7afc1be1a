from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from modelzoo.domain.datasets import MOST_SCENES, SCENE_KINDS, SIZES, load_digits, prepare_dataset
from modelzoo.management.arguments import add_seed, user_path, whole_number
from modelzoo.management.base import PlainCommand


class Command(PlainCommand):
    help = "Draw a dataset of scenes from MNIST's digits."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("kind", metavar="NAME", type=str.lower, choices=SCENE_KINDS)
        parser.add_argument(
            "--mnist", type=user_path, metavar="PATH", help="MNIST's files (default: download them)"
        )
        parser.add_argument("--size", type=int, choices=SIZES, default=64, help="default 64")
        parser.add_argument(
            "--count",
            type=whole_number(100, MOST_SCENES),
            default=50_000,
            help="training scenes (default 50,000); the hold-out has a fifth as many",
        )
        parser.add_argument("--as", dest="name", help="keep it under this name instead")
        add_seed(parser)

    def handle(
        self,
        *,
        kind: str,
        mnist: Path | None,
        size: int,
        count: int,
        name: str | None,
        seed: int,
        **options: Any,
    ) -> None:
        digits = load_digits(mnist)
        dataset = prepare_dataset(name or kind, kind, digits, size=size, count=count, seed=seed)
        self.say(
            f"Dataset {dataset.name} is ready: {dataset.train_count:,} training and "
            f"{dataset.holdout_count:,} hold-out scenes of {size} px, drawn from "
            f"{len(digits.train):,} and {len(digits.holdout):,} separate digits."
        )
