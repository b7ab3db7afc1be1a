"""The one path from a table of answers to every result."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from math import nan

import numpy as np
import pandas as pd

from analysis.votes import sequential
from analysis.votes.agreement import agreement_statistics
from analysis.votes.coding import FOR_NEITHER, code_votes, primary
from analysis.votes.comparisons import pair_statistics
from analysis.votes.estimates import Estimate, not_defined
from analysis.votes.fid_agreement import fid_agreement, runs_against_fid
from analysis.votes.layout import constant, tidy
from analysis.votes.questionnaires import (
    ALL_EXPECTED,
    Asked,
    question_statistics,
    questions_of,
    subject_of,
)
from analysis.votes.ranking import ranking_statistics
from analysis.votes.raters import rater_table
from analysis.votes.roles import with_excluded_raters
from analysis.votes.rule import COMPARISON, EXCLUDED, QUESTIONNAIRE, TRIALS
from analysis.votes.second_opinion import SecondOpinion, second_opinion
from analysis.votes.summary import Statistic, summary_table
from analysis.votes.trials import error_statistics
from analysis.votes.verdicts import majorities, verdict_table

COMPLETE, UNDER_WAY, STOPPED = "complete", "under way", "stopped"
WITH_EXCLUDED = "_with_excluded"


def analyse(answers: pd.DataFrame) -> "Results":
    """Takes a table in the layout of `answers.csv`."""
    return Results(tidy(answers))


class Results:
    """Of tidy `answers`. `verdicts`, `raters` and `summary` are computed when first used."""

    def __init__(self, answers: pd.DataFrame) -> None:
        self.answers = _apart_by_dataset(answers)
        self.kind = (
            COMPARISON if "choice" in answers else TRIALS if "truth" in answers else QUESTIONNAIRE
        )
        self.votes = code_votes(self.answers[self.answers["counted"]].reset_index(drop=True))
        # Of several studies, the least finished one and the narrowest claim speak for all.
        self.state = _first_present(answers, "study_state", (UNDER_WAY, STOPPED, COMPLETE))
        self.stop_when = _first_present(answers, "stop_when", sequential.CLAIMS)

    @cached_property
    def decided(self) -> pd.DataFrame:
        return majorities(self.votes)

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        return verdict_table(self.decided).join(self._second_opinion.verdicts)

    @cached_property
    def raters(self) -> pd.DataFrame:
        return rater_table(self.answers, self.votes, self._second_opinion.accuracy)

    @cached_property
    def summary(self) -> pd.DataFrame:
        return summary_table(self.statistics)

    @cached_property
    def questions(self) -> list[Asked]:
        return questions_of(self.votes, self.decided)

    @cached_property
    def sequences(self) -> list[sequential.Sequence]:
        """Only a study of ours is known to have drawn its order in advance."""
        ours = self.kind == COMPARISON and "in_prefix" in self.votes
        return sequential.sequences(self.votes) if ours else []

    @property
    def is_sequential(self) -> bool:
        """Whether the number of votes may depend on what they showed."""
        unfinished = self.state in (UNDER_WAY, STOPPED)
        return self.kind == COMPARISON and bool(self.stop_when or unfinished)

    @property
    def why_sequential(self) -> str:
        return "is under way" if self.state == UNDER_WAY else "could stop early"

    @cached_property
    def runs_against_fid(self) -> pd.DataFrame:
        strengths = {row.subject: row.estimate.value for row in self.rows("strength")}
        ties = [r.estimate.value for r in self.main_statistics if r.statistic == "tie_parameter"]
        runs = runs_against_fid(self.votes, strengths, float(np.nansum(ties)))
        return runs if self._fids_compare else runs[:0]

    @property
    def _fids_compare(self) -> bool:
        return bool((self.answers.filter(["dataset", "fid_metric"]).nunique() < 2).all())

    @cached_property
    def main_statistics(self) -> list[Statistic]:
        """Those that compare the models."""
        if self.votes.empty:
            name = {COMPARISON: "vote_share", TRIALS: "error_rate"}.get(self.kind, "answer_share")
            return [Statistic(name, "all", not_defined("there are no counted answers"))]
        if self.kind == QUESTIONNAIRE:
            return list(question_statistics(self.questions))
        if self.kind == TRIALS:
            return list(error_statistics(self.votes))
        rows = [*pair_statistics(self.votes, self.decided), *ranking_statistics(self.votes)]
        return list(self._after_stopping(rows)) if self.is_sequential else rows

    @cached_property
    def with_excluded(self) -> "Results | None":
        if not (self.answers["reason"] == EXCLUDED).any():
            return None
        return Results(with_excluded_raters(self.answers))

    @cached_property
    def statistics(self) -> list[Statistic]:
        rows = [*self.main_statistics, *self._agreement(), *self._second_opinion.statistics]
        for one in self.sequences:
            rows.append(
                Statistic(f"anytime_share_{one.claim}", f"{one.a} vs {one.b}", one.estimate)
            )
        if {"fid", "left_fid"} & set(self.answers.columns):
            metric = constant(self.answers, "fid_metric") or "FID"
            mixed = not_defined("the scores are of several datasets or metrics")
            agreement = fid_agreement(self.runs_against_fid) if self._fids_compare else mixed
            rows.append(Statistic("fid_agreement", metric, agreement))
        for row in self.with_excluded.main_statistics if self.with_excluded else ():
            rows.append(row._replace(statistic=row.statistic + WITH_EXCLUDED))
        return rows

    def rows(self, *names: str) -> list[Statistic]:
        return [row for row in self.main_statistics if row.statistic in names and row.about]

    @cached_property
    def _second_opinion(self) -> SecondOpinion:
        return second_opinion(self.votes, self.decided)

    def _after_stopping(self, rows: list[Statistic]) -> Iterator[Statistic]:
        """Ordinary intervals and tests assume a number of votes that was fixed in advance."""
        chosen: dict[tuple[str, ...], Estimate] = {}
        for one in self.sequences:
            if one.claim == self.stop_when or not (self.stop_when or np.isnan(one.estimate.value)):
                chosen[one.a, one.b] = one.estimate
        for row in rows:
            if row.statistic == "vote_share" and not np.isnan(
                chosen.get(row.about, not_defined("")).value
            ):
                yield row._replace(estimate=chosen[row.about], note="")
            elif not row.statistic.endswith("_p"):
                method = f"interval not defined: the study {self.why_sequential}"
                plain = replace(row.estimate, low=nan, high=nan, method=method)
                yield row if np.isnan(row.estimate.low) else row._replace(estimate=plain)

    def _agreement(self) -> Iterator[Statistic]:
        if self.kind == COMPARISON or self.votes.empty:
            cast = primary(self.votes[~self.votes["repeat"]])
            yield from agreement_statistics(
                "all", cast["unit"].to_numpy(), _by_first_layout(cast), numeric=False
            )
            return
        for asked in (one for one in self.questions if one.question != ALL_EXPECTED):
            cast = asked.votes[~asked.votes["repeat"]]
            by_model = (
                list(cast.groupby("model", observed=True)) if cast["model"].nunique() > 1 else []
            )
            for model, rows in [("", cast), *by_model]:
                said = rows["said"].to_numpy()
                yield from agreement_statistics(
                    subject_of(str(model), asked.question),
                    rows["unit"].to_numpy(),
                    asked.values(said) if asked.numeric else said,
                    numeric=asked.numeric,
                )


def _first_present(answers: pd.DataFrame, column: str, values: tuple[str, ...]) -> str:
    present = set(answers[column].unique()) if column in answers else ()
    return next((value for value in values if value in present), "")


def _by_first_layout(cast: pd.DataFrame) -> np.ndarray:
    """Each vote as left, right or equal, had the sides been those of its item's first vote."""
    said = cast["said"].to_numpy()
    if cast.empty:
        return said
    a_first = (cast["left"] == cast["model_a"]).groupby(cast["unit"]).transform("first").to_numpy()
    return np.where(a_first | (said == FOR_NEITHER), said, 1 - said)


def _apart_by_dataset(answers: pd.DataFrame) -> pd.DataFrame:
    """A name that occurs under several datasets stands for a model on each."""
    sides = [name for name in ("left", "right", "model") if name in answers]
    if "dataset" not in answers or answers["dataset"].nunique() < 2:
        return answers
    pairs = pd.concat(
        answers[[side, "dataset"]].set_axis(["model", "dataset"], axis=1) for side in sides
    )
    if not pairs.drop_duplicates()["model"].duplicated().any():
        return answers
    suffix = " (" + answers["dataset"].astype(str) + ")"
    return tidy(answers.assign(**{side: answers[side].astype(str) + suffix for side in sides}))
