from django.db import models
from django.db.models import Q
from django.utils import timezone

from raters.models.rater import Rater
from raters.models.study import Item, Study
from raters.tokens import TOKEN_LENGTH, new_token


class Assignment(models.Model):
    """A rater's turn at an item, and their answer. Its role under the rule is never stored."""

    class State(models.TextChoices):
        AHEAD = "ahead"  # their next task, whose images are loading
        HELD = "held"
        LAPSED = "lapsed"
        ANSWERED = "answered"

    study = models.ForeignKey(Study, models.PROTECT, related_name="assignments", db_index=False)
    item = models.ForeignKey(Item, models.PROTECT, related_name="assignments", db_index=False)
    rater = models.ForeignKey(Rater, models.PROTECT, related_name="assignments", db_index=False)
    token = models.CharField(max_length=TOKEN_LENGTH, unique=True, default=new_token)
    swapped = models.BooleanField(help_text="The item's second image is on the left.")
    turn = models.PositiveIntegerField(help_text="Its place in the item's assignment order.")
    state = models.CharField(max_length=10, choices=State)
    expires_at = models.DateTimeField(null=True, help_text="Set while it is held or ahead.")
    shown_at = models.DateTimeField(null=True)

    values = models.JSONField(null=True, help_text="The answer, by question key, as posted.")
    seconds = models.FloatField(null=True, help_text="Time on the task.")
    answered_at = models.DateTimeField(null=True)
    order = models.PositiveIntegerField(null=True, help_text="Among this rater's answers.")
    too_late = models.BooleanField(
        default=False, help_text="It came after the study closed, or past the rater's cap."
    )

    class Meta:
        constraints = [
            models.UniqueConstraint("rater", "item", name="one_turn_per_rater"),
            models.UniqueConstraint("item", "turn", name="one_rater_per_turn"),
            models.UniqueConstraint(
                "rater",
                "state",
                condition=Q(expires_at__isnull=False),
                name="one_task_and_one_ahead",
            ),
        ]
        indexes = [models.Index("study", "expires_at", name="assignments_by_expiry")]

    def __str__(self) -> str:
        return f"{self.item}, turn {self.turn}"


class UndoneAnswer(models.Model):
    """An answer that its rater took back. It is kept, and used for nothing."""

    assignment = models.ForeignKey(Assignment, models.PROTECT, related_name="undone")
    values = models.JSONField()
    undone_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"undone answer to {self.assignment}"
