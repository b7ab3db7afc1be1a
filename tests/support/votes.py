import pandas as pd

from analysis.votes.results import analyse


def table(text):
    """Rows are lines, and cells are words."""
    header, *rows = (line.split() for line in text.strip().splitlines())
    return pd.DataFrame(rows, columns=header)


def row(results, statistic, subject=None):
    summary = results.summary
    chosen = summary[summary["statistic"] == statistic]
    [found] = (chosen if subject is None else chosen[chosen["subject"] == subject]).itertuples()
    return found


def votes(*rows):
    """A comparison from (left, right, choice, times). Each vote is on an item of its own."""
    cells = [(left, right, choice) for left, right, choice, times in rows for _ in range(times)]
    frame = pd.DataFrame(cells, columns=["left", "right", "choice"])
    return analyse(frame.assign(item=frame.index, rater=""))
