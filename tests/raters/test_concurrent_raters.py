"""Many simulated raters at once, through the real server, on both databases."""

import random
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

from tests.support.pools import import_flat_pools
from tests.support.simulated_rater import SimulatedRater

ITEMS, RATERS = 25, 12


def rate_to_the_end(link, seed):
    rng, rater, votes = random.Random(seed), SimulatedRater(link).start(), 0
    with ThreadPoolExecutor(2) as fingers:
        while "Check again" in rater.page.html or rater.page.images:
            if rater.page.images:
                page, choice = rater.page, rng.choice(["left", "right", "equal"])
                double_click = [fingers.submit(rater.post, page, choice=choice) for _ in range(2)]
                assert [click.result().status_code for click in double_click] == [200, 200]
                votes += 1
            rater.reload()
    return votes


def test_the_rule_holds_when_raters_race(installation_on_each_database):
    installation = installation_on_each_database
    import_flat_pools(installation, ITEMS)
    path = installation.create_study('name = "s"\nkind = "comparison"\npools = ["alpha", "beta"]')
    link = installation.serve() + path

    with ThreadPoolExecutor(RATERS) as crowd:
        votes = sum(crowd.map(rate_to_the_end, [link] * RATERS, range(RATERS)))

    answers = installation.export("s")["answers"]
    assert len(answers) == votes
    assert len({(row["item"], row["rater"]) for row in answers}) == votes
    said = defaultdict(list)
    for row in answers:
        said[row["item"]].append(row.get(row["choice"], "equal"))
    assert len(said) == ITEMS
    for first, second, *others in said.values():
        assert len(others) == (first != second)
