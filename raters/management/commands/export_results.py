from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from modelzoo.management.arguments import user_path
from modelzoo.management.base import PlainCommand
from raters.domain.exports import export_results
from raters.models import Study


class Command(PlainCommand):
    help = "Write a study's answers, verdicts and summary as CSV files."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", metavar="STUDY")
        parser.add_argument("--out", type=user_path, metavar="DIR", required=True)

    def handle(self, *, study: str, out: Path, **options: Any) -> None:
        for file_name, table in export_results(Study.objects.named(study), out).items():
            self.say(f"{out / file_name}: {len(table):,} rows")
