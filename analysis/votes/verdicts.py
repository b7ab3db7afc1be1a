"""The majority on each item and question."""

import numpy as np
import pandas as pd

from analysis.votes.coding import FOR_A, FOR_B, FOR_NEITHER, answer_names, categorical, combined
from analysis.votes.rule import NO_MAJORITY

OPEN, CLOSED = "open", "closed"
UNDECIDED = -1
COMPARISON_FACTS = ("item", "model_a", "model_b", "run_a", "run_b", "image_a", "image_b")
QUESTIONNAIRE_FACTS = ("item", "model", "question", "run", "image", "truth")


def majorities(votes: pd.DataFrame) -> pd.DataFrame:
    """A row for each topic of these coded votes, in order.

    `said` becomes what more than half of the `answers` say, or else `UNDECIDED`.
    """
    votes = votes[~votes["repeat"]]
    topic, said = votes["topic"].to_numpy(int), votes["said"].to_numpy(int)
    decided = votes.drop_duplicates("topic").sort_values("topic").reset_index(drop=True)
    opinion, answers = combined(topic, said), np.bincount(topic)
    wins = 2 * np.bincount(opinion)[opinion] > answers[topic]
    verdict = np.full(len(answers), UNDECIDED)
    verdict[topic[wins]] = said[wins]
    decided["said"], decided["answers"] = verdict, answers
    if "model_a" in votes:
        for name, side in (("votes_a", FOR_A), ("votes_b", FOR_B), ("votes_equal", FOR_NEITHER)):
            decided[name] = np.bincount(topic[said == side], minlength=len(answers))
    return decided


def verdict_table(decided: pd.DataFrame) -> pd.DataFrame:
    """The layout of `verdicts.csv`. An item that is still open has no verdict."""
    comparison, said = "model_a" in decided, decided["said"].to_numpy(int)
    facts = COMPARISON_FACTS if comparison else QUESTIONNAIRE_FACTS
    table = decided[[name for name in facts if name in decided]].copy()
    verdict = np.where(said == UNDECIDED, NO_MAJORITY, answer_names(decided, said))
    table["status"] = categorical(decided["item_closed"].to_numpy(int), [OPEN, CLOSED])
    table["verdict"] = pd.Categorical(np.where(decided["item_closed"], verdict, ""))
    counts = ["votes_a", "votes_b", "votes_equal"] if comparison else ["answers"]
    table[counts] = decided[counts]
    return table
