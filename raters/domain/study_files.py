"""Read and check a study file."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from analysis.errors import InputError, unknown_name
from modelzoo.toml_files import read_toml
from modelzoo.validation import describe_problem
from raters.questions import PRESETS

MOST_ITEMS = 1_000_000

Lowered = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
Count = Annotated[int, Field(strict=True, ge=1, le=MOST_ITEMS)]


class StudyDefinition(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    name: str
    kind: Annotated[Literal["comparison", "questionnaire"], Lowered]
    pools: Annotated[list[Annotated[str, Lowered]], Field(min_length=1, max_length=100)]
    baseline: Annotated[str | None, Lowered] = None
    questions: Annotated[str | None, Lowered] = None
    seed: Annotated[int, Field(strict=True, ge=0)] = 0
    title: Annotated[str, Field(min_length=1, max_length=200)] | None = None
    instructions: Annotated[str, Field(min_length=1, max_length=20_000)] | None = None
    items: Count | None = None
    raters_per_item: Annotated[int, Field(strict=True, ge=1, le=1000)] | None = None
    items_per_rater: Count | None = None

    def stated(self) -> dict[str, Any]:
        """What differs from the defaults, so that a later version's new keys change nothing."""
        return self.model_dump(exclude_defaults=True, exclude={"name"})

    @field_validator("title", "instructions")
    @classmethod
    def _is_storable(cls, text: str | None) -> str | None:
        if text and "\0" in text:
            raise ValueError("it holds a null character")
        return text

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        if repeated := [name for name, times in Counter(self.pools).items() if times > 1]:
            raise ValueError(f"'pools' names {repeated[0]!r} more than once")
        if self.kind == "comparison":
            if len(self.pools) < 2:
                raise ValueError("a comparison needs two or more 'pools'")
            if self.questions is not None:
                raise ValueError("'questions' is for a questionnaire, and this is a comparison")
            if self.baseline is not None and self.baseline not in self.pools:
                raise ValueError(f"the 'baseline', {self.baseline!r}, is not among the 'pools'")
        elif self.baseline is not None:
            raise ValueError("'baseline' is for a comparison, and this is a questionnaire")
        elif self.questions is None:
            raise ValueError("a questionnaire needs 'questions', such as \"rgb-occluded\"")
        elif self.questions not in PRESETS:
            raise ValueError(unknown_name("'questions' preset", self.questions, PRESETS))
        return self


def read_study_file(path: Path) -> StudyDefinition:
    try:
        return StudyDefinition.model_validate(read_toml(path, "study"))
    except ValidationError as error:
        problem = describe_problem(error, "key", StudyDefinition.model_fields)
        raise InputError(f"{path}: {problem}") from error
