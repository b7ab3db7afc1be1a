"""What a reproduction would take. Nothing is downloaded or saved to find out."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from django.template.defaultfilters import filesizeformat

from evalsite.paper.scales import RATED, Scale, rated_models
from evalsite.paper.studies import CONFIGURATIONS, IMAGES_EACH
from modelzoo.domain.sweeps import Estimate, Plan, estimate
from modelzoo.learning.budget import duration
from modelzoo.learning.devices import choose_device
from modelzoo.learning.scenes.kinds import KINDS

DOWNLOADS = {"mnist": "MNIST (12 MB)", "cifar10": "CIFAR-10 (170 MB)", "images": "CLEVR (19 GB)"}
HEADER = ["dataset", "runs", "training left", "disk", "items to rate"]


class Cost:
    def __init__(self, scale: Scale, paths: Mapping[str, Path], device: str | None) -> None:
        self.scale, self.paths, self.device = scale, paths, choose_device(device)
        self.datasets = [scale.dataset(kind) for kind in scale.datasets]
        plans = {dataset.kind: scale.plans(dataset) for dataset in self.datasets}
        self.items = {kind: _items(kind, own) for kind, own in plans.items()}
        runs = [run for own in plans.values() for plan in own for run in plan.runs]
        self.estimates = estimate(runs, self.device)

    def rows(self) -> Iterator[list[str]]:
        for kind, items in self.items.items():
            yield _row(kind, [one for one in self.estimates if one.run.dataset.kind == kind], items)
        yield _row("all", self.estimates, sum(self.items.values()))

    def notes(self) -> Iterator[str]:
        scale, items = self.scale, sum(self.items.values())
        yield f"Times are for this machine's {self.device}, and leave out scoring."
        if masked := sum(dataset.has_masks for dataset in self.datasets):
            count = masked * (scale.teachers + 1)
            yield f"Then {count} segmenters train, for {scale.segmenter_budget} each."
        if items:
            yield f"The studies will need from {2 * items:,} to {3 * items:,} answers."
        needed = {s for one in self.datasets if not one.pk for s in KINDS[one.kind].sources}
        if missing := [DOWNLOADS[s] for s in DOWNLOADS if s in needed - self.paths.keys()]:
            yield f"To download: {', '.join(missing)}."


def _items(kind: str, plans: list[Plan]) -> int:
    if kind not in RATED:
        return 0
    models = [*{run.configuration: run.model for plan in plans for run in plan.runs}.values()]
    baseline, *others = (
        IMAGES_EACH * min(CONFIGURATIONS, models.count(model))
        for model in ("GAN", *rated_models(kind))
    )
    return sum(min(baseline, other) for other in others) + baseline + sum(others)


def _row(name: str, estimates: list[Estimate], items: int) -> list[str]:
    seconds, disk = (sum(getattr(e, fact) for e in estimates) for fact in ("seconds", "disk_bytes"))
    return [name, f"{len(estimates):,}", duration(seconds), filesizeformat(disk), f"{items:,}"]
