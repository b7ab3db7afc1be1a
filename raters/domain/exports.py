"""A study's results. Everything that they rest on is a column of `answers.csv`."""

import pandas as pd
from django.db.models import Q

from analysis.report.methods import Facts
from analysis.votes.results import Results, analyse
from modelzoo.models import Dataset, OutsideScore, PoolImage
from raters.domain.answer_tables import answer_table
from raters.domain.rater_tables import rater_table
from raters.models import Study

RECRUITED = {
    "open": "Raters came by an open link.",
    "invitations": "Raters came by single-use invitations.",
    "prolific": "Raters were recruited on Prolific.",
}
SCORE_FIELDS = ("score", "metric", "protocol", "samples")


def study_results(study: Study) -> Results:
    answers = answer_table(study)
    raters = rater_table(study, analyse(answers)).set_index("rater")
    for column in ("flags", "exclusion"):
        answers[column] = answers["rater"].map(raters[column])
    _add_model_facts(study, answers)
    return analyse(answers)


def study_facts(study: Study) -> Facts:
    plan = study.plan
    sentences = [
        RECRUITED[str(plan.recruitment)],
        "They saw no model's name, and every image came in one format and size"
        + (", on a side drawn anew for each rater." if study.is_comparison else "."),
    ]
    steps = {
        f"real examples ({study.examples.count()})": study.examples.exists(),
        "a colour-vision check": plan.colour_check,
        f"practice items ({plan.practice})": plan.practice,
        f"attention checks (up to {plan.attention_checks})": plan.attention_checks,
    }
    if had := [step for step, included in steps.items() if included]:
        sentences.append(f"The procedure included {', '.join(had)}.")
    if plan.quality.exclude:
        sentences.append(f"Rules fixed in advance excluded on: {', '.join(plan.quality.exclude)}.")
    questions = {question.key: question.text for question in study.questions}
    return Facts(study.name, questions, " ".join(sentences))


def _add_model_facts(study: Study, answers: pd.DataFrame) -> None:
    """The dataset, if there is one alone, and runs' scores, if they all compare."""
    images = PoolImage.objects.filter(pool__studies=study).exclude(checkpoint=None)
    datasets = Dataset.objects.filter(runs__checkpoints__pool_images__in=images).distinct()
    if len(datasets) != 1:
        return
    answers["dataset"] = datasets[0].name
    ours = images.values_list("pool__name", "run", *(f"checkpoint__{f}" for f in SCORE_FIELDS))
    outside = OutsideScore.objects.filter(Q(pool__studies=study), sweep__dataset=datasets[0])
    found = [*ours.distinct(), *outside.values_list("pool__name", "run", *SCORE_FIELDS)]
    scored = [row for row in found if row[2] is not None]
    if len({row[3:] for row in scored}) != 1:
        return
    # To the digits that the file holds, so that reading it back gives the same results.
    scores = {(pool, run): float(f"{score:.8g}") for pool, run, score, *_ in scored}
    sides = [("left", "left_"), ("right", "right_")] if study.is_comparison else [("model", "")]
    for model, prefix in sides:
        runs = zip(answers[model], answers[f"{prefix}run"], strict=True)
        answers[f"{prefix}fid"] = [scores.get(run) for run in runs]
    answers["fid_metric"] = scored[0][3]
