"""A study's result files."""

from pathlib import Path

import pandas as pd

from analysis.spreadsheets import to_csv
from analysis.votes.results import result_tables
from modelzoo.outputs import output_folder
from raters.domain.answer_tables import answer_table
from raters.domain.rater_tables import rater_table
from raters.models import Study


def study_results(study: Study) -> dict[str, pd.DataFrame]:
    answers = answer_table(study)
    return result_tables(answers) | {"raters.csv": rater_table(study, answers)}


def export_results(study: Study, out: Path) -> dict[str, pd.DataFrame]:
    tables = study_results(study)
    with output_folder(out) as folder:
        for file_name, table in tables.items():
            (folder / file_name).write_bytes(to_csv(table))
    return tables
