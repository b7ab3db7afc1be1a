from django.db import models


class Scored(models.Model):
    """Distances from a dataset's hold-out, with all that decides whether two of them compare."""

    score = models.FloatField(null=True, help_text="The Fréchet distance: lower is better.")
    kernel = models.FloatField(null=True)
    precision = models.FloatField(null=True)
    recall = models.FloatField(null=True)
    metric = models.TextField(blank=True)
    protocol = models.TextField(blank=True)
    samples = models.PositiveIntegerField(null=True, help_text="Images on each side.")
    judged = models.JSONField(default=dict, help_text="Model-judged figures of Multi-MNIST.")

    class Meta:
        abstract = True
