from collections import Counter

import pytest

from analysis.errors import InputError
from raters.domain.studies import create_study
from raters.domain.study_files import StudyDefinition
from raters.models import Study
from tests.support.pools import flat_pool

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def pools():
    return [flat_pool("alpha", 12, runs=3), flat_pool("beta", 12, runs=2), flat_pool("gamma", 4)]


def comparison(name="study", pools=("alpha", "beta"), **keys):
    return create_study(StudyDefinition(name=name, kind="comparison", pools=list(pools), **keys))


def pairs(study):
    return list(study.items.order_by("number").values_list("first", "second"))


def opponents(study):
    return Counter(study.items.values_list("first__pool__name", "second__pool__name"))


def test_each_image_meets_each_opponent_once():
    study = comparison(pools=["alpha", "beta", "gamma"])
    assert opponents(study) == {("alpha", "beta"): 12, ("alpha", "gamma"): 4, ("beta", "gamma"): 4}
    meetings = [
        (mine, theirs.pool)
        for item in study.items.all()
        for mine, theirs in ((item.first, item.second), (item.second, item.first))
    ]
    assert len(set(meetings)) == len(meetings)


def test_a_baseline_is_in_every_pair():
    study = comparison(pools=["alpha", "beta", "gamma"], baseline="Beta")
    assert opponents(study).keys() == {("alpha", "beta"), ("beta", "gamma")}


def test_fewer_items_are_balanced_over_runs():
    items = comparison(items=6).items
    assert sorted(Counter(items.values_list("first__run")).values()) == [2, 2, 2]
    assert sorted(Counter(items.values_list("second__run")).values()) == [3, 3]


def test_the_seed_decides_the_items():
    assert pairs(comparison("a")) == pairs(comparison("b")) != pairs(comparison("c", seed=1))


def test_the_same_file_again_is_the_same_study():
    assert comparison() == comparison()
    with pytest.raises(InputError, match="exists with other settings"):
        comparison(items=2)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"pools": ["alpha", "betta"]}, "no pool 'betta'. Did you mean 'beta'"),
        ({"items": 13}, "'items' is 13, and these pools allow 1 to 12"),
        ({"name": "../up"}, "cannot name a study"),
    ],
)
def test_a_mistake_leaves_no_study(keys, message):
    with pytest.raises(InputError, match=message):
        comparison(**keys)
    assert not Study.objects.exists()
