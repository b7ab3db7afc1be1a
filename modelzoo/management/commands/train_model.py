from argparse import ArgumentParser
from typing import Any

from modelzoo.domain.runs import draft_run, open_run
from modelzoo.jobs.execution import check_can_queue, check_can_train, train_here
from modelzoo.jobs.steering import enqueue
from modelzoo.learning.budget import Budget
from modelzoo.management.arguments import add_seed, add_training_options
from modelzoo.management.base import PlainCommand
from modelzoo.models import Dataset, Job


class Command(PlainCommand):
    help = "Train a k-GAN or a baseline. The same command again resumes."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME")
        parser.add_argument("--model", required=True, help='GAN, "3-GAN ind.", "5-GAN rel. bg."')
        add_training_options(parser)
        add_seed(parser)

    def handle(self, *, name: str, device: str | None, queue: bool, **options: Any) -> None:
        draft = draft_run(
            name,
            Dataset.objects.named(options["dataset"]),
            options["model"],
            Budget.of(options["steps"], options["minutes"]),
            recipe=options["recipe"] or "quick",
            overrides=dict(options["set"]),
            seed=options["seed"],
        )
        if queue:
            check_can_queue(draft)
            job = open_run(draft)
            queued = enqueue(Job.objects.filter(pk=job.pk), device or "")
            self.say(f"Run {job.run.name} is {'queued' if queued else job.state}, as job {job.pk}")
            return
        check_can_train(draft, device)
        run = train_here(open_run(draft), device)
        best = run.best_checkpoint()
        score = "no score yet" if best.score is None else f"{best.metric} {best.score:.4g}"
        self.say(
            f"Run {run.name} ({run.model}) has trained for {run.step:,} steps in "
            f"{run.seconds:.0f} s. Its best checkpoint is at step {best.step:,}, with {score}."
        )
