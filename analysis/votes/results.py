"""The one path from answers to result tables."""

import pandas as pd

from analysis.votes import comparisons, questionnaires
from analysis.votes.summary import Statistic

RESULT_FILES = ("answers.csv", "verdicts.csv", "summary.csv", "raters.csv")


def result_tables(answers: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Each result file's table, by file name."""
    kind = comparisons if "choice" in answers else questionnaires
    verdicts = kind.verdicts(answers)
    summary = pd.DataFrame(kind.statistics(answers, verdicts), columns=Statistic._fields)
    return dict(zip(RESULT_FILES, (answers, verdicts, summary), strict=False))
