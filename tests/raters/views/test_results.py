import pytest

from modelzoo.models import PoolImage
from tests.support.pools import flat_study
from tests.support.simulated_rater import SimulatedRater

pytestmark = pytest.mark.django_db


def test_every_researchers_page_needs_a_login(client, admin_client):
    flat_study()
    pages = ["/results/", "/results/study/", "/results/study/answers.csv", "/pools/alpha/"]
    for page in [*pages, f"/pool-images/{PoolImage.objects.first().pk}.png"]:
        assert client.get(page).url.startswith("/login/")
        assert admin_client.get(page).status_code == 200


def test_the_first_vote_shows_in_the_tallies(admin_client):
    study = flat_study()
    assert "Nobody has answered yet" in admin_client.get("/results/study/").text
    SimulatedRater(study.get_absolute_url()).start().prefer("beta")

    response = admin_client.get("/results/study/")

    [[tally]] = response.context["tallies"].values()
    votes = {outcome.label: outcome.votes.times for outcome in tally.outcomes if outcome.votes}
    assert votes == {"alpha": 0, "equal": 0, "beta": 1}
    assert "1 (100%)" in response.text


def test_a_questionnaires_first_answer_shows_in_the_tallies(admin_client):
    study = flat_study(kind="questionnaire", pools=["alpha"], questions="rgb-occluded")
    SimulatedRater(study.get_absolute_url()).start().submit(shapes=3, digits=1, one_of_each="no")
    assert admin_client.get("/results/study/").text.count("1 (100%)") == 3
