"""A methods paragraph, filled from a study's facts."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import pandas as pd

from analysis.votes.layout import constant
from analysis.votes.results import Results
from analysis.votes.roles import UP_TO_THREE
from analysis.votes.rule import COMPARISON, EXCLUDED, QUESTIONNAIRE, TRIALS


@dataclass(frozen=True)
class Facts:
    """What a table of answers cannot tell."""

    title: str = "Study results"
    questions: Mapping[str, str] = field(default_factory=dict)  # their wording, by key
    procedure: str = ""  # whole sentences on recruiting, blinding and checks


def methods(results: Results, facts: Facts) -> str:
    if results.votes.empty:
        return f"No answer counts yet. {facts.procedure}".strip()
    sentences = [*_design(results, facts), facts.procedure, *_raters(results), *_analysis(results)]
    return " ".join(filter(None, sentences))


def _design(results: Results, facts: Facts) -> Iterator[str]:
    votes = results.votes
    if results.kind == COMPARISON:
        sides = (votes[[f"model_{side}", f"run_{side}"]] for side in "ab")
        runs = pd.concat(
            side.drop_duplicates().set_axis(["model", "run"], axis=1) for side in sides
        )
    else:
        runs = votes[["model", "run"]]
    per_model = runs.drop_duplicates().groupby("model", observed=True).size()
    fewest, most = per_model.min(), per_model.max()
    each = (
        "one run"
        if most == 1
        else f"{most:,} runs"
        if fewest == most
        else f"{fewest:,} to {most:,} runs"
    )
    named = (votes["rater"] != "").any()
    who = _count(votes["who"].nunique(), "rater") if named else "Unnamed raters"
    task = {
        COMPARISON: "comparing {} of images",
        QUESTIONNAIRE: "describing {}",
        TRIALS: "judging whether {} were real or generated",
    }[results.kind].format(
        _count(votes["unit"].nunique(), "pair" if results.kind == COMPARISON else "image")
    )
    sources = _count(len(per_model), "source" if results.kind == TRIALS else "model")
    yield f"{who} gave {_count(len(votes), 'answer')}, {task} from {sources}, with {each} each."
    if facts.questions:
        yield "They were asked: " + " ".join(f"“{text}”" for text in facts.questions.values())
    rule = constant(results.answers, "raters_per_item")
    if rule == UP_TO_THREE:
        yield "Two raters answered each item, and a third did if they disagreed."
    elif rule:
        yield f"Each item went to {_count(rule, 'rater')}."


def _raters(results: Results) -> Iterator[str]:
    answers = results.answers
    if "seconds" in answers and results.votes["seconds"].notna().any():
        yield f"The median time on an item was {results.votes['seconds'].median():.1f} s."
    for reason, fate in ((EXCLUDED, "excluded"), ("withdrawn", "left out on withdrawing")):
        if count := answers.loc[answers["reason"] == reason, "rater"].nunique():
            yield f"{_count(count, 'further rater')} {'was' if count == 1 else 'were'} {fate}."
    if results.votes["repeat"].any():
        yield "Of a rater's repeated answers, verdicts and agreement use the first."


def _analysis(results: Results) -> Iterator[str]:
    yield "An item's verdict is the answer of more than half of its raters."
    if results.votes["tiebreak"].any():
        yield "Shares of votes, rankings and agreement leave out the third answers."
    if results.is_sequential:
        yield (
            f"The study {results.why_sequential}, so shares have anytime-valid 95% intervals "
            "(betting confidence sequences, widened for raters and, in claims about models, runs), "
            "over the finished prefix of an order drawn in advance, with Bonferroni's correction."
        )
    else:
        yield (
            "Intervals are 95% intervals from cluster-robust variances over items, raters, prompts "
            "and runs, as far as the answers name several of each, with Satterthwaite's degrees of "
            "freedom. Tests are two-sided, with Holm's correction."
        )
    if results.kind == COMPARISON:
        yield (
            "Strengths are from a Bradley-Terry model with Davidson's ties and, where sides "
            "varied, a side effect."
        )
    if results.kind == TRIALS:
        yield "The error rate is the mean of that on real and that on generated images."


def _count(number: object, noun: str) -> str:
    shown = f"{number:,}" if isinstance(number, int) else number
    return f"{shown} {noun}{'s' * (shown != '1')}"
