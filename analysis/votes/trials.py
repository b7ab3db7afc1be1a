"""Real-or-generated trials: how often people are wrong. A half is chance."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from analysis.votes import estimates
from analysis.votes.coding import primary
from analysis.votes.rule import REAL
from analysis.votes.summary import Statistic, holm, run_note
from analysis.votes.variance import Sample


def mistakes(votes: pd.DataFrame) -> np.ndarray:
    return (votes["answer"] == REAL).to_numpy() != (votes["truth"] == REAL).to_numpy()


def error_statistics(votes: pd.DataFrame) -> Iterator[Statistic]:
    """A model's real trials are those filed under it or, if it has none, those of no model."""
    cast = primary(votes)
    real, generated = cast[cast["truth"] == REAL], cast[cast["truth"] != REAL]
    common = real[~real["model"].isin(generated["model"].unique())]
    parts, notes, rates = {}, {}, []
    for name, fakes in generated.groupby("model", observed=True):
        model, own = str(name), real[real["model"] == name]
        reals = own if len(own) else common
        on_generated = Sample.of(fakes, mistakes(fakes))
        on_real = replace(Sample.of(reals, mistakes(reals)), runs=())
        parts[model], notes[model] = (on_generated, on_real, not len(own)), run_note(fakes["run"])
        rate = estimates.share((0.5, on_generated), (0.5, on_real))
        subject = model or "all"
        rates.append(Statistic("error_rate", subject, rate, notes[model], (subject,)))
        yield rates[-1]
        for kind, sample in (("generated", on_generated), ("real", on_real)):
            yield Statistic(
                f"error_rate_on_{kind}", subject, estimates.share((1, sample)), about=(subject,)
            )
    yield from holm(rates)

    differences = []
    for a, b in combinations(parts, 2):
        (fakes_a, reals_a, common_a), (fakes_b, reals_b, common_b) = parts[a], parts[b]
        # Real trials that the two have in common cancel out.
        rest = [] if common_a and common_b else [(0.5, reals_a), (-0.5, reals_b)]
        estimate = estimates.contrast((0.5, fakes_a), (-0.5, fakes_b), *rest, of_shares=True)
        note = notes[a] or notes[b]
        differences.append(
            Statistic("error_rate_difference", f"{a} vs {b}", estimate, note, (a, b, "", ""))
        )
    yield from differences
    yield from holm(differences)
