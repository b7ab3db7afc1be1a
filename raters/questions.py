"""What raters are asked."""

from pydantic import BaseModel, ConfigDict

from analysis.votes.rule import EQUAL

COUNTS = ("0", "1", "2", "3", "4", "5")
YES_NO = ("yes", "no")


class Question(BaseModel):
    model_config = ConfigDict(frozen=True)

    key: str
    text: str
    options: tuple[str, ...]
    expected: str | None = None  # the answer for a real image; raters never see it


WHICH_IS_BETTER = Question(
    key="choice", text="Which image looks better?", options=("left", "right", EQUAL)
)

# After appendix B.4 of van Steenkiste et al.
PRESETS = {
    "rgb-occluded": (
        Question(
            key="shapes",
            text="How many red, green or blue shapes do you see in all?",
            options=COUNTS,
            expected="3",
        ),
        Question(
            key="digits",
            text="How many of them can you recognise as digits?",
            options=COUNTS,
            expected="3",
        ),
        Question(
            key="one_of_each",
            text="Are there exactly three digits: one red, one green and one blue?",
            options=YES_NO,
            expected="yes",
        ),
    )
}


def opinion(values: dict[str, str], swapped: bool) -> dict[str, str]:
    """An answer as it would read with the sides unswapped, so that two raters' compare."""
    if not swapped:
        return values
    mirrored = {"left": "right", "right": "left", EQUAL: EQUAL}
    return {WHICH_IS_BETTER.key: mirrored[values[WHICH_IS_BETTER.key]]}
