"""The researcher's view of one study."""

import pandas as pd
from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.views.decorators.cache import never_cache

from analysis.spreadsheets import to_csv
from analysis.votes.results import RESULT_FILES
from modelzoo.domain.previews import preview_pool
from modelzoo.views.files import file_response, page_of
from raters.domain.answer_tables import answer_table
from raters.domain.disagreements import by_disagreement, disputes
from raters.domain.enrolment import entry_path
from raters.domain.exports import study_results
from raters.domain.prolific import PROLIFIC_FILES, prolific_file
from raters.domain.rater_tables import rater_table
from raters.domain.tallies import tallies
from raters.models import Study
from raters.views.screens import LARGEST_PIXELATED_FRAME

INVITATIONS_FILE = "invitations.csv"


@never_cache
def results(request: HttpRequest, name: str) -> HttpResponse:
    study = get_object_or_404(Study, name=name)
    tables = study_results(study)
    counted = tables["answers.csv"][tables["answers.csv"]["counted"]]
    context = {
        "study": study,
        "link": _site(request) + entry_path(study),
        "invitation_count": study.invitations.count(),
        "used_count": study.invitations.exclude(rater=None).count(),
        "rater_count": counted["rater"].nunique(),
        "active_count": study.assignments.filter(
            expires_at__gt=timezone.now(), state="held"
        ).count(),
        "answer_count": len(counted.drop_duplicates(["item", "rater"])),
        "tallies": tallies(study, tables["answers.csv"], tables["verdicts.csv"]),
        "files": RESULT_FILES,
        "previews": [preview_pool(pool, samples=20) for pool in study.pools.order_by("name")],
    }
    return render(request, "raters/results.html", context)


@never_cache
def raters(request: HttpRequest, name: str) -> HttpResponse:
    study = get_object_or_404(Study, name=name)
    table = rater_table(study, answer_table(study))
    table = table.sort_values("flags", key=lambda flags: flags == "", kind="stable")
    rows = table.astype(object).where(table.notna(), None).to_dict("records")
    return render(request, "raters/raters.html", {"study": study, "page": page_of(request, rows)})


@never_cache
def items(request: HttpRequest, name: str) -> HttpResponse:
    study = get_object_or_404(Study, name=name)
    answers = answer_table(study)
    page = page_of(request, list(by_disagreement(answers).items()))
    context = {
        "study": study,
        "page": page,
        "disputes": disputes(study, answers, dict(page.object_list)),
        "pixelated": max(study.frame) <= LARGEST_PIXELATED_FRAME,
    }
    return render(request, "raters/items.html", context)


def download(request: HttpRequest, name: str, file_name: str) -> HttpResponse:
    study = get_object_or_404(Study, name=name)
    if file_name in RESULT_FILES:
        return file_response(to_csv(study_results(study)[file_name]), file_name)
    if file_name in PROLIFIC_FILES and study.plan.prolific:
        return file_response(prolific_file(study, file_name), file_name)
    if file_name != INVITATIONS_FILE:
        raise Http404
    invitations = study.invitations.order_by("pk")
    rows = [(_site(request) + one.get_absolute_url(), bool(one.rater_id)) for one in invitations]
    return file_response(to_csv(pd.DataFrame(rows, columns=["link", "used"])), file_name)


def _site(request: HttpRequest) -> str:
    return settings.PIXELJURY_URL or request.build_absolute_uri("/").rstrip("/")
