from argparse import ArgumentParser
from typing import Any

from modelzoo.domain.runs import train_model
from modelzoo.learning.budget import Budget
from modelzoo.learning.gans.recipes import RECIPES
from modelzoo.management.arguments import add_seed, key_and_value, positive_number, whole_number
from modelzoo.management.base import PlainCommand
from modelzoo.models import Dataset


class Command(PlainCommand):
    help = "Train a k-GAN or a baseline. The same command again resumes."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME")
        parser.add_argument("--dataset", required=True)
        parser.add_argument("--model", required=True, help='GAN, "3-GAN ind." or "3-GAN rel."')
        parser.add_argument("--recipe", type=str.lower, choices=RECIPES, default="quick")
        length = parser.add_mutually_exclusive_group()
        length.add_argument("--steps", type=whole_number(1, 10**9))
        length.add_argument("--minutes", type=positive_number, default=10.0, help="default 10")
        add_seed(parser)
        parser.add_argument(
            "--set",
            dest="overrides",
            metavar="KEY=VALUE",
            type=key_and_value,
            action="extend",
            nargs="+",
            default=[],
            help="change a setting of the recipe",
        )
        parser.add_argument("--device", help="cpu, cuda or cuda:N (default: a GPU if there is one)")

    def handle(self, *, name: str, steps: int | None, minutes: float, **options: Any) -> None:
        run = train_model(
            name,
            Dataset.objects.named(options["dataset"]),
            options["model"],
            Budget(steps=steps) if steps else Budget(seconds=minutes * 60),
            recipe_name=options["recipe"],
            overrides=dict(options["overrides"]),
            seed=options["seed"],
            device_name=options["device"],
        )
        self.say(
            f"Run {run.name} ({run.model}) has trained for {run.step:,} steps in "
            f"{run.seconds:.0f} s. Its best checkpoint is at step {run.best_checkpoint().step:,}."
        )
