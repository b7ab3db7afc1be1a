from django.db import models

from modelzoo.models.dataset import Dataset
from modelzoo.models.named import Named


class Run(Named):
    """One model trained from one seed. `step` and `seconds` are those of its latest checkpoint."""

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="runs")
    model = models.CharField(max_length=40)
    recipe = models.CharField(max_length=20)
    settings = models.JSONField()
    seed = models.PositiveBigIntegerField()
    step = models.PositiveBigIntegerField(default=0)
    seconds = models.FloatField(default=0)

    def best_checkpoint(self) -> "Checkpoint":
        return self.checkpoints.earliest("score", "-step")


class Checkpoint(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="checkpoints")
    step = models.PositiveBigIntegerField()
    score = models.FloatField(help_text="Distance from the hold-out scenes: lower is better.")
    folder = models.CharField(max_length=200)

    class Meta:
        constraints = [models.UniqueConstraint("run", "step", name="one_checkpoint_per_step")]

    def __str__(self) -> str:
        return f"{self.run} at step {self.step}"
