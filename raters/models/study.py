from functools import cached_property

from django.db import models
from django.db.models import Q
from django.urls import reverse

from analysis.votes.rule import Rule
from modelzoo.models import Pool, PoolImage
from modelzoo.models.named import Named
from raters.questions import Question
from raters.tokens import TOKEN_LENGTH, new_token


class Study(Named):
    class Kind(models.TextChoices):
        COMPARISON = "comparison"
        QUESTIONNAIRE = "questionnaire"

    token = models.CharField(max_length=TOKEN_LENGTH, unique=True, default=new_token)
    definition = models.JSONField(help_text="The keys that the study file set.")
    kind = models.CharField(max_length=20, choices=Kind)
    pools = models.ManyToManyField(Pool, related_name="studies")
    title = models.TextField()
    instructions = models.TextField()
    question_data = models.JSONField(help_text="The questions, as they were worded for raters.")
    raters_per_item = models.PositiveIntegerField(null=True, help_text="Empty: up to three.")
    items_per_rater = models.PositiveIntegerField(null=True, help_text="Empty: no cap.")
    frame_width = models.PositiveIntegerField(help_text="Every image is sent at this size.")
    frame_height = models.PositiveIntegerField()

    def get_absolute_url(self) -> str:
        return reverse("rate", args=[self.token])

    @property
    def is_comparison(self) -> bool:
        return self.kind == self.Kind.COMPARISON

    @property
    def rule(self) -> Rule:
        return Rule(self.raters_per_item)

    @cached_property
    def questions(self) -> list[Question]:
        return [Question.model_validate(question) for question in self.question_data]


class Item(models.Model):
    """One image to question, or two to compare. Items are handed out by their `number`."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="items")
    number = models.PositiveIntegerField()
    first = models.ForeignKey(PoolImage, models.PROTECT, related_name="+")
    second = models.ForeignKey(PoolImage, models.PROTECT, null=True, related_name="+")

    # These follow from the assignments. They are stored so that one UPDATE can claim a place.
    vacancies = models.PositiveIntegerField(help_text="How many more raters may take it now.")
    turns = models.PositiveIntegerField(default=0, help_text="How many turns it has given out.")
    closed = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint("study", "number", name="one_item_per_number")]
        indexes = [
            models.Index("study", "number", condition=Q(vacancies__gt=0), name="vacant_items"),
            models.Index("study", "number", condition=Q(closed=False), name="open_items"),
        ]

    def __str__(self) -> str:
        return f"{self.study}, item {self.number}"
