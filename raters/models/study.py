from datetime import timedelta
from functools import cached_property

from django.db import models
from django.db.models import Q
from django.urls import reverse

from analysis.votes.rule import COMPARISON, Rule
from modelzoo.models import Pool, PoolImage
from modelzoo.models.named import Named
from raters.definition import StudyDefinition
from raters.questions import Question
from raters.tokens import TOKEN_LENGTH, new_token


class Study(Named):
    class Status(models.TextChoices):
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    token = models.CharField(max_length=TOKEN_LENGTH, unique=True, default=new_token)
    status = models.CharField(max_length=10, choices=Status, default=Status.OPEN)
    definition = models.JSONField(help_text="The study file, with its defaults written out.")
    prompts_digest = models.CharField(max_length=64)
    pools = models.ManyToManyField(Pool, related_name="studies", help_text="With the reference.")
    examples = models.ManyToManyField(PoolImage, related_name="+")
    frame_width = models.PositiveIntegerField(help_text="Every image is sent at this size.")
    frame_height = models.PositiveIntegerField()
    model_facts = models.JSONField(null=True, help_text="Of an imported study, which has no runs.")

    # Stored, so that a rater's page never has to count items.
    item_count = models.PositiveIntegerField()
    open_items = models.PositiveIntegerField()
    next_look = models.PositiveIntegerField(default=1, help_text="In closed items.")
    raters_enrolled = models.PositiveIntegerField(default=0)

    class Meta(Named.Meta):
        verbose_name_plural = "studies"

    def get_absolute_url(self) -> str:
        return reverse("rate", args=[self.token])

    @cached_property
    def plan(self) -> StudyDefinition:
        return StudyDefinition.model_validate(self.definition)

    @property
    def is_comparison(self) -> bool:
        return self.plan.kind == COMPARISON

    @property
    def questions(self) -> list[Question]:
        return self.plan.question

    @property
    def rule(self) -> Rule:
        return Rule(self.plan.raters_per_item)

    @property
    def hold(self) -> timedelta:
        return timedelta(minutes=self.plan.hold_minutes)

    @property
    def frame(self) -> tuple[int, int]:
        return self.frame_width, self.frame_height

    @property
    def closed_items(self) -> int:
        return self.item_count - self.open_items


class Item(models.Model):
    """One image to question, or two to compare. Items are handed out by their `number`."""

    class Purpose(models.TextChoices):
        ORDINARY = "ordinary"
        PRACTICE = "practice"
        CHECK = "check"

    study = models.ForeignKey(Study, models.CASCADE, related_name="items", db_index=False)
    number = models.PositiveIntegerField()
    first = models.ForeignKey(PoolImage, models.PROTECT, related_name="+")
    second = models.ForeignKey(PoolImage, models.PROTECT, null=True, related_name="+")
    prompt = models.TextField(blank=True)

    purpose = models.CharField(max_length=10, choices=Purpose, default=Purpose.ORDINARY)
    expected = models.JSONField(null=True, help_text="The known answer, with sides unswapped.")
    damaged = models.BooleanField(default=False, help_text="Its last image is sent spoilt.")

    # These follow from the assignments. They are stored so that an index finds the next item.
    vacancies = models.PositiveIntegerField(help_text="How many more raters may take it now.")
    turns = models.PositiveIntegerField(default=0, help_text="How many turns it has given out.")
    closed = models.BooleanField(default=False)
    erased = models.PositiveIntegerField(default=0, help_text="Answers erased with their raters.")

    class Meta:
        constraints = [models.UniqueConstraint("study", "number", name="one_item_per_number")]
        indexes = [
            models.Index("study", "number", condition=Q(vacancies__gt=0), name="vacant_items")
        ]

    def __str__(self) -> str:
        return f"{self.study}, item {self.number}"

    @property
    def is_ordinary(self) -> bool:
        return self.purpose == self.Purpose.ORDINARY
