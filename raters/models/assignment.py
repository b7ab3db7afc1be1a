from django.db import models
from django.db.models import Q

from modelzoo.models import PoolImage
from raters.models.study import Item, Study
from raters.tokens import TOKEN_LENGTH, new_token


class Rater(models.Model):
    """One browser in one study. Nothing else is known of them."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="raters")
    key_digest = models.CharField(max_length=64, help_text="SHA-256 of their cookie.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint("study", "key_digest", name="one_rater_per_key")]

    def __str__(self) -> str:
        return f"rater {self.pk}"


class Assignment(models.Model):
    """A rater's turn at an item."""

    class State(models.TextChoices):
        HELD = "held"
        LAPSED = "lapsed"
        ANSWERED = "answered"

    item = models.ForeignKey(Item, models.PROTECT, related_name="assignments")
    rater = models.ForeignKey(Rater, models.PROTECT, related_name="assignments")
    token = models.CharField(max_length=TOKEN_LENGTH, unique=True, default=new_token)
    swapped = models.BooleanField(help_text="The item's second image is on the left.")
    turn = models.PositiveIntegerField(help_text="Its place in the item's assignment order.")
    state = models.CharField(max_length=10, choices=State)
    assigned_at = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint("rater", "item", name="one_turn_per_rater"),
            models.UniqueConstraint("item", "turn", name="one_rater_per_turn"),
            models.UniqueConstraint("rater", condition=Q(state="held"), name="one_hold_per_rater"),
        ]
        indexes = [models.Index("assigned_at", condition=Q(state="held"), name="holds_by_age")]

    def __str__(self) -> str:
        return f"{self.item}, turn {self.turn}"

    @property
    def images(self) -> dict[str, PoolImage]:
        """What the rater sees, by where they see it."""
        first, second = self.item.first, self.item.second
        if second is None:
            return {"single": first}
        return (
            {"left": second, "right": first} if self.swapped else {"left": first, "right": second}
        )


class Answer(models.Model):
    """All that one rater said of one item. Its role under the rule is derived, never stored."""

    assignment = models.OneToOneField(Assignment, models.PROTECT, related_name="answer")
    values = models.JSONField(help_text="By question key, as posted.")
    seconds = models.FloatField(help_text="Time on the task.")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"answer to {self.assignment}"
