"""The researcher's view of one study."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.http import content_disposition_header
from django.views.decorators.cache import never_cache

from analysis.spreadsheets import to_csv
from analysis.votes.results import RESULT_FILES
from modelzoo.domain.previews import preview_pool
from raters.domain.exports import study_results
from raters.domain.tallies import tallies
from raters.models import Study


@never_cache
def results(request: HttpRequest, name: str) -> HttpResponse:
    study = get_object_or_404(Study, name=name)
    tables = study_results(study)
    answers = tables["answers.csv"]
    context = {
        "study": study,
        "link": request.build_absolute_uri(study.get_absolute_url()),
        "item_count": study.items.count(),
        "closed_count": answers.loc[answers["item_closed"], "item"].nunique(),
        "rater_count": answers["rater"].nunique(),
        "answer_count": len(answers.drop_duplicates(["item", "rater"])),
        "tallies": tallies(study, answers, tables["verdicts.csv"]),
        "files": RESULT_FILES,
        "previews": [preview_pool(pool, samples=20) for pool in study.pools.order_by("name")],
    }
    return render(request, "raters/results.html", context)


@never_cache
def download(request: HttpRequest, name: str, file_name: str) -> HttpResponse:
    study = get_object_or_404(Study, name=name)
    if file_name not in RESULT_FILES:
        raise Http404
    return HttpResponse(
        to_csv(study_results(study)[file_name]),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, file_name)},
    )
