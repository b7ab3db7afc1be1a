import io
from datetime import timedelta

import pytest
from django.db.models import F
from PIL import Image

from raters.domain.allocation import HOLD
from raters.domain.exports import study_results
from raters.domain.studies import create_study
from raters.domain.study_files import StudyDefinition
from raters.models import Answer, Assignment, Rater
from tests.support.pools import flat_pool, flat_study
from tests.support.simulated_rater import SimulatedRater

pytestmark = pytest.mark.django_db


def arrive(study):
    return SimulatedRater(study.get_absolute_url()).start()


def let_holds_lapse():
    Assignment.objects.update(assigned_at=F("assigned_at") - HOLD - timedelta(seconds=1))


@pytest.mark.parametrize(("second", "third_is_asked"), [("alpha", False), ("beta", True)])
def test_a_third_rater_is_asked_only_after_a_disagreement(second, third_is_asked):
    study = flat_study(1)
    one, two, three = arrive(study), arrive(study), arrive(study)
    assert not three.page.images
    one.prefer("alpha")
    assert not three.reload().images
    assert "Nothing to rate just now" in three.page.html

    two.prefer(second)

    assert bool(three.reload().images) == third_is_asked
    if third_is_asked:
        three.prefer("beta")
    assert "This study is complete" in arrive(study).page.html
    assert study_results(study)["verdicts.csv"]["verdict"].tolist() == [second]


def test_one_differing_question_is_a_disagreement():
    study = flat_study(1, kind="questionnaire", pools=["alpha"], questions="rgb-occluded")
    arrive(study).submit(shapes="3", digits="3", one_of_each="yes")
    arrive(study).submit(shapes="3", digits="2", one_of_each="yes")
    assert arrive(study).page.images


def test_an_incomplete_questionnaire_keeps_what_was_chosen_and_records_nothing():
    rater = arrive(flat_study(1, kind="questionnaire", pools=["alpha"], questions="rgb-occluded"))
    response = rater.post(rater.page, shapes="4", digits="nine")
    assert response.status_code == 400
    assert 'name="shapes" value="4" required checked' in response.text
    assert not Answer.objects.exists()


def test_posting_again_neither_doubles_nor_changes_nor_misfiles_a_vote():
    rater = arrive(flat_study(3))
    first = rater.page
    second = rater.submit(choice="left")
    assert second.forms[0][0] in rater.post(first, choice="right").text
    assert [answer.values for answer in Answer.objects.all()] == [{"choice": "left"}]


def test_starting_twice_makes_one_rater_and_a_visit_makes_none():
    rater = SimulatedRater(flat_study().get_absolute_url())
    assert not Rater.objects.exists()
    rater.post(rater.page)
    rater.post(rater.page)
    assert Rater.objects.count() == 1


def test_an_abandoned_item_goes_to_someone_else_and_a_late_answer_is_kept_uncounted():
    study = flat_study(1)
    late, prompt = arrive(study), arrive(study)
    prompt.prefer("alpha")
    let_holds_lapse()
    arrive(study).prefer("alpha")
    late.prefer("beta")

    results = study_results(study)
    assert results["answers.csv"]["counted"].tolist() == [True, True, False]
    assert results["verdicts.csv"]["verdict"].tolist() == ["alpha"]


def test_a_rater_reaches_nobody_elses_task():
    study = flat_study()
    one, other = arrive(study), arrive(study)
    assert other.get(one.page.images["left"]).status_code == 404
    other.page.forms[0] = (one.page.forms[0][0], other.page.forms[0][1])
    other.submit(choice="left")
    assert not Answer.objects.exists()


def test_sides_are_drawn_for_each_assignment_and_exported_as_shown():
    study = flat_study(40)
    rater, lefts = arrive(study), []
    while rater.page.images:
        lefts.append(rater.shown()["left"][0])
        rater.submit(choice="left")
    assert set(lefts) == {"alpha", "beta"}
    assert study_results(study)["answers.csv"]["left"].tolist() == lefts


def test_nothing_that_is_sent_tells_the_pools_apart():
    flat_pool("alpha", 1, size=(8, 8))
    flat_pool("beta", 1, size=(32, 32))
    definition = StudyDefinition(name="alpha-vs-beta", kind="comparison", pools=["alpha", "beta"])
    rater = arrive(create_study(definition))
    left, right = (rater.get(source) for source in rater.page.images.values())

    assert "alpha" not in rater.page.html
    assert "beta" not in rater.page.html
    assert {**left.headers, "Expires": ""} == {**right.headers, "Expires": ""}
    images = [Image.open(io.BytesIO(response.content)) for response in (left, right)]
    assert [(image.size, image.info) for image in images] == [((32, 32), {})] * 2


def test_a_cap_per_rater_ends_their_work():
    rater = arrive(flat_study(3, items_per_rater=2))
    rater.submit(choice="left")
    assert "All done" in rater.submit(choice="left").html


@pytest.mark.parametrize("seconds", ["nan", "-1", "1e99", "soon"])
def test_a_bad_timing_does_not_lose_the_vote(seconds):
    arrive(flat_study()).submit(choice="left", seconds=seconds)
    assert 0 <= Answer.objects.get().seconds < 60


def test_a_researchers_text_stays_text():
    study = flat_study(title="<b>title</b>", instructions="<script>alert(1)</script>")
    for page in (SimulatedRater(study.get_absolute_url()).page, arrive(study).page):
        assert "&lt;script&gt;alert(1)" in page.html
        assert "<b>title" not in page.html
