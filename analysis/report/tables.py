"""The report's tables, as text for HTML and for LaTeX."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from analysis.votes.results import WITH_EXCLUDED, Results
from analysis.votes.summary import Statistic

LATEX = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
    | dict.fromkeys(range(32), " ")
)
NOT_DEFINED = "not defined"
# A file name, a title, what a subject is, and each column's statistic and heading.
LAYOUTS = [
    (
        "votes",
        "Preferences",
        "Pair",
        {"vote_share": "Votes for the first", "vote_share_p": "p (Holm)"},
    ),
    (
        "majorities",
        "Verdicts of closed items",
        "Pair",
        {
            "majority_share": "First wins",
            "majority_equal_share": "Equal",
            "no_majority_share": "No majority",
            "majority_loss_share": "Second wins",
        },
    ),
    ("ranking", "Ranking", "Model", {"strength": "Strength"}),
    (
        "sides",
        "Sides and ties",
        "Votes",
        {"left_effect": "Left effect", "tie_parameter": "Tie parameter"},
    ),
    (
        "anytime",
        "Anytime-valid shares",
        "Pair",
        {"anytime_share_pools": "About these pools", "anytime_share_models": "About the models"},
    ),
    (
        "error-rates",
        "Human error rates",
        "Model",
        {
            "error_rate": "Error rate",
            "error_rate_p": "p (Holm)",
            "error_rate_on_generated": "On generated",
            "error_rate_on_real": "On real",
        },
    ),
    ("answers", "Answers", "Answer", {"answer_share": "Votes", "majority_share": "Verdicts"}),
    ("means", "Means", "Question", {"mean": "Mean"}),
    *(
        (
            f"{name}-differences".replace("_", "-"),
            f"Differences in {title}",
            "Models",
            {f"{name}_difference": "Difference", f"{name}_difference_p": "p (Holm)"},
        )
        for name, title in (("share", "shares"), ("mean", "means"), ("error_rate", "error rates"))
    ),
    (
        "agreement",
        "Agreement between raters",
        "Question",
        {
            "alpha_nominal": "Alpha",
            "alpha_ordinal": "Ordinal",
            "alpha_interval": "Interval",
            "fleiss_kappa": "Fleiss' kappa",
            "dawid_skene_agreement": "Upheld by Dawid-Skene",
        },
    ),
    ("fid", "Agreement of FID with people", "Metric", {"fid_agreement": "Rank correlation"}),
]
WITH_AND_WITHOUT = ("vote_share", "strength", "error_rate", "share_difference", "mean_difference")


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    header: list[str]
    rows: list[list[str]]
    notes: list[str]

    def latex(self) -> str:
        """Needs the booktabs package."""

        def line(cells: Sequence[str]) -> str:
            return " & ".join(cell.translate(LATEX) for cell in cells) + r" \\"

        return "\n".join(
            [
                rf"\begin{{tabular}}{{l{'r' * (len(self.header) - 1)}}}",
                *(r"\toprule", line(self.header), r"\midrule", *map(line, self.rows)),
                *(r"\bottomrule", "\\end{tabular}\n"),
            ]
        )


def tables(results: Results) -> Iterator[Table]:
    found: dict[str, dict[str, Statistic]] = {}
    for row in results.statistics:
        found.setdefault(row.statistic, {})[row.subject] = row
    layouts = [*LAYOUTS]
    for name in (name for name in WITH_AND_WITHOUT if name + WITH_EXCLUDED in found):
        columns = {name: "Without them", name + WITH_EXCLUDED: "With them"}
        title = f"{name.replace('_', ' ').capitalize()} with and without excluded raters"
        layouts.append((f"excluded-{name}".replace("_", "-"), title, "Subject", columns))
    for name, title, subject, columns in layouts:
        if next(iter(columns)) in found and (name != "majorities" or "vote_share" in found):
            present = {heading: found[key] for key, heading in columns.items() if key in found}
            yield _table(name, title, subject, present)


def _table(name: str, title: str, subject: str, columns: dict[str, dict[str, Statistic]]) -> Table:
    leading = list(next(iter(columns.values())).values())
    if name in ("ranking", "error-rates"):
        leading.sort(key=lambda row: (row.about[1:], -row.estimate.value))
    rows, notes = [], dict[str, None]()
    for first in leading:
        cells = [column.get(first.subject) for column in columns.values()]
        rows.append([first.subject, *map(_cell, cells), f"{first.estimate.n:,}"])
        for cell in filter(None, cells):
            remarks = (cell.estimate.method + cell.note).split("; ")
            notes |= dict.fromkeys(
                r for r in remarks if NOT_DEFINED in r or "only" in r or "anytime" in r
            )
    return Table(
        name, title, [subject, *columns, "n"], rows, [f"{n[0].upper()}{n[1:]}." for n in notes]
    )


def _cell(row: Statistic | None) -> str:
    if row is None or math.isnan(row.estimate.value):
        return NOT_DEFINED if row else ""
    if row.statistic.endswith("_p"):
        return "< 0.001" if row.estimate.value < 0.001 else f"{row.estimate.value:.3f}"
    percent = any(word in row.statistic for word in ("share", "error_rate", "dawid_skene"))

    def number(value: float) -> str:
        return f"{round(value, 3) + 0:.1%}" if percent else f"{round(value, 3) + 0:.3f}"

    value, low, high = map(number, (row.estimate.value, row.estimate.low, row.estimate.high))
    return value if math.isnan(row.estimate.low) else f"{value} ({low} to {high})"
