"""A run's losses and scores against its steps."""

import pandas as pd
from matplotlib.figure import Figure

from analysis.figures.colours import BLUE, COLOURS, ORANGE

SIZE = (5, 3)


def named_curves(table: pd.DataFrame, label: str) -> Figure:
    """A line for each column beside `step`."""
    figure = Figure(figsize=SIZE)
    axes = figure.subplots()
    for name, colour in zip(table.columns.drop("step"), COLOURS, strict=False):
        marker = "o" if len(table) == 1 else ""
        axes.plot(table["step"], table[name], color=colour, marker=marker, label=name)
        axes.legend()
    axes.set(xlabel="Step", ylabel=label)
    return figure


def score_curve(scores: pd.DataFrame) -> Figure:
    figure = Figure(figsize=SIZE)
    axes = figure.subplots()
    axes.plot(scores["step"], scores["score"], "o-", color=BLUE, markersize=3)
    best = scores.nsmallest(1, "score")
    axes.plot(best["step"], best["score"], "o", color=ORANGE, label="best")
    axes.set(xlabel="Step", ylabel=", ".join(scores["metric"].unique()), ylim=(0, None))
    axes.legend()
    return figure


def judged_curves(scores: pd.DataFrame) -> Figure:
    figure = Figure(figsize=SIZE)
    axes = figure.subplots()
    for name, noun, colour in (("valid", "scenes", BLUE), ("legible", "objects", ORANGE)):
        if f"model_judged_{name}" in scores:
            shares, real = (100 * scores[f"model_judged_{k}{name}"] for k in ("", "real_"))
            axes.plot(scores["step"], shares, "o-", c=colour, ms=3, label=f"{name} {noun}")
            axes.axhline(real.max(), color=colour, linestyle=":", label=f"{name} real {noun}")
            axes.legend()
    axes.set(xlabel="Step", ylabel="Model-judged, %", ylim=(0, 102))
    return figure
