from contextlib import ExitStack

import pytest

from modelzoo.domain.runs import draft_run
from modelzoo.jobs.attempts import Stopped
from modelzoo.jobs.seats import Seats
from modelzoo.learning.budget import Budget

CROWDS = {"GAN": 4, "3-GAN ind.": 2, "9-GAN ind.": 1}


def seated(seats, runs):
    """How many of the runs get their seats, in order, without waiting."""
    with ExitStack() as held:
        for count, run in enumerate(runs):
            try:
                held.enter_context(seats.taken_for(run, interrupted=lambda: True))
            except Stopped:
                return count
    return len(runs)


@pytest.fixture
def runs(dataset):
    return {model: draft_run("r", dataset, model, Budget(steps=9)) for model in CROWDS}


def test_each_kind_of_run_is_measured_once_and_takes_its_share(tmp_path, runs):
    measured = []
    seats = Seats(tmp_path, 4, lambda run: measured.append(run.model) or CROWDS[run.model])
    assert [seated(seats, [run] * 5) for run in runs.values()] == [4, 2, 1]
    small, medium, _ = runs.values()
    assert seated(seats, [medium, small, small, small]) == 3
    assert measured == list(CROWDS)


def test_a_run_is_measured_only_on_an_idle_device(tmp_path, runs):
    seats = Seats(tmp_path, 4, lambda run: CROWDS[run.model])
    assert seated(seats, [runs["GAN"], runs["3-GAN ind."]]) == 1


def test_a_run_that_is_given_minutes_gets_them_all(tmp_path, dataset):
    timed = draft_run("r", dataset, "GAN", Budget(seconds=60))
    assert seated(Seats(tmp_path, 4, lambda run: 4), [timed] * 2) == 1
