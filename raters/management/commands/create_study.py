from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from modelzoo.management.arguments import user_path
from modelzoo.management.base import PlainCommand
from raters.domain.studies import create_study
from raters.domain.study_files import read_study_file


class Command(PlainCommand):
    help = "Create a study from a TOML file, and print the raters' link."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE.toml", type=user_path)

    def handle(self, *, file: Path, **options: Any) -> None:
        study = create_study(read_study_file(file))
        self.say(f"Study {study.name} has {study.items.count():,} items. With `serve`, rate at:")
        self.say(f"{settings.PIXELJURY_URL or settings.LOCAL_URL}{study.get_absolute_url()}")
