"""Restate tidy answers in the terms that every statistic shares."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from analysis.votes.rule import EQUAL

FOR_A, FOR_B, FOR_NEITHER = range(3)
CHOICE = "choice"


def codes(column: pd.Series) -> np.ndarray:
    return column.cat.codes.to_numpy(np.int64)


def categorical(numbers: np.ndarray, names: Iterable[object]) -> pd.Categorical:
    return pd.Categorical.from_codes(numbers, pd.Index(list(names), dtype=object))


def combined(*keys: np.ndarray) -> np.ndarray:
    """A number for each distinct combination, in order of first appearance."""
    joint = np.zeros(len(keys[0]), np.int64)
    for key in keys:
        joint = pd.factorize(joint * (key.max(initial=0) + 1) + key)[0]
    return joint


def code_votes(answers: pd.DataFrame) -> pd.DataFrame:
    """The same rows with these columns added.

    `unit` numbers what was judged: one image, or one pair. `topic` numbers a unit and a question.
    `scene` numbers what several units may share: a prompt, or an item's name. `who` numbers
    raters, and takes each unnamed answer for another rater's. `repeat` marks an answer whose rater
    has given one on that topic already. `said` numbers the answer.

    A comparison also gets `model_a` and `model_b`, in alphabetical order, their runs, images and
    FIDs, and `score`: 1 for A, 0 for B and 0.5 for equal.
    """
    votes = answers.copy(deep=False)
    if CHOICE in votes:
        _orient(votes)
        shown = ["model_a", "model_b", "run_a", "run_b"]
    else:
        votes["said"], shown = codes(votes["answer"]), ["model", "run"]
    votes["unit"] = combined(*(codes(votes[name]) for name in ("item", *shown)))
    votes["topic"] = combined(votes["unit"].to_numpy(), codes(votes["question"]))
    votes["scene"] = _codes_or_apart(votes.get("prompt", votes["item"]), codes(votes["item"]))
    votes["who"] = _codes_or_apart(votes["rater"], np.arange(len(votes)))
    votes["repeat"] = pd.Series(
        combined(votes["topic"].to_numpy(), votes["who"].to_numpy()), votes.index
    ).duplicated()
    return votes


def _codes_or_apart(column: pd.Series, otherwise: np.ndarray) -> np.ndarray:
    return np.where(column == "", len(column.cat.categories) + otherwise, codes(column))


def _orient(votes: pd.DataFrame) -> None:
    a_is_left = codes(votes["left"]) < codes(votes["right"])
    for ours, suffix in (("model", ""), ("run", "_run"), ("image", "_image"), ("fid", "_fid")):
        if f"left{suffix}" not in votes or f"right{suffix}" not in votes:
            continue
        left, right = votes[f"left{suffix}"], votes[f"right{suffix}"]
        if ours != "fid":
            names = left.cat.categories.append(right.cat.categories).unique()
            left, right = left.cat.set_categories(names), right.cat.set_categories(names)
        votes[f"{ours}_a"], votes[f"{ours}_b"] = (
            left.where(a_is_left, right),
            right.where(a_is_left, left),
        )
    for_a = (votes[CHOICE] == "left") == a_is_left
    votes["said"] = np.where(votes[CHOICE] == EQUAL, FOR_NEITHER, np.where(for_a, FOR_A, FOR_B))
    votes["score"] = np.array([1, 0, 0.5])[votes["said"]]
    votes["question"] = categorical(np.zeros(len(votes), int), [CHOICE])


def answer_names(votes: pd.DataFrame, said: np.ndarray) -> np.ndarray:
    """What each row's `said` stands for: an answer, a model, or "equal"."""
    if "model_a" not in votes:
        return votes["answer"].cat.categories.to_numpy(object)[said]
    models = [votes[name].to_numpy(object) for name in ("model_a", "model_b")]
    return np.select([said == FOR_A, said == FOR_B], models, EQUAL)


def primary(votes: pd.DataFrame) -> pd.DataFrame:
    """Only contested items have a tiebreak, so keeping those would bias shares and agreement."""
    return votes[~votes["tiebreak"]]
