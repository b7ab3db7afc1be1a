"""What can be downloaded of a run: curves, their numbers, and its best checkpoint's figures."""

from functools import partial

import pandas as pd

from analysis.spreadsheets import to_csv
from modelzoo import storage
from modelzoo.models import Run

SHEETS = ("samples.png", "layers.png", "traversal.png")
CURVE_FILES = [
    f"{name}.{kind}" for name in ("losses", "scores", "judged") for kind in ("png", "pdf", "csv")
]
LOSS_COLUMNS = ["step", "discriminator", "generator"]
SCORE_COLUMNS = [
    "step",
    "seconds",
    "metric",
    "score",
    "kernel",
    "precision",
    "recall",
    "samples",
    "protocol",
]


def run_file(run: Run, file_name: str) -> bytes:
    from analysis.figures import curves
    from analysis.figures.style import render

    if file_name in SHEETS:
        return (storage.locate(run.best_checkpoint().folder) / file_name).read_bytes()
    name, _, file_format = file_name.partition(".")
    if name == "losses":
        rows = run.losses.order_by("step").values_list(*LOSS_COLUMNS)
        table, draw = pd.DataFrame(list(rows), columns=LOSS_COLUMNS), curves.loss_curves
    else:
        table = score_table(run)
        draw = curves.score_curve if name == "scores" else curves.judged_curves  # type: ignore[assignment]
    return to_csv(table) if file_format == "csv" else render(partial(draw, table), file_format)


def score_table(run: Run) -> pd.DataFrame:
    scored = run.checkpoints.exclude(score=None).order_by("step")
    rows = list(scored.values(*SCORE_COLUMNS, "judged"))
    judged = pd.DataFrame([dict(sorted(row["judged"].items())) for row in rows])
    table = pd.DataFrame(rows, columns=SCORE_COLUMNS)
    numbers = dict.fromkeys(("score", "precision", "recall"), float)
    return table.astype(numbers).join(judged.add_prefix("model_judged_"))
