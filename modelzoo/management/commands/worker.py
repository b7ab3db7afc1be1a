from argparse import ArgumentParser
from typing import Any

from modelzoo.management.arguments import add_device
from modelzoo.management.base import PlainCommand


class Command(PlainCommand):
    help = "Train queued jobs, one at a time. Start one worker for each GPU."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_device(parser)

    def handle(self, *, device: str | None, **options: Any) -> None:
        from modelzoo.jobs.worker import run_worker

        run_worker(device)
