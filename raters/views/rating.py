"""The rater's pages. One address always shows the current step, and every post leads back to it."""

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from modelzoo.domain.pools import image_path
from raters import identity
from raters.domain import allocation
from raters.domain.blinding import blind_png
from raters.forms import AnswerForm, TimingForm
from raters.models import Assignment, Study

# In CSS pixels. Images up to the first size count as small, and are enlarged unsmoothed.
LARGEST_PIXELATED_FRAME = 256
COMFORTABLE_SIDE = 448


@login_not_required
@never_cache
@require_safe
def current_step(request: HttpRequest, token: str) -> HttpResponse:
    study = get_object_or_404(Study, token=token)
    rater = identity.find_rater(request, study)
    if rater is None:
        response = render(request, "raters/welcome.html", {"study": study})
        identity.offer_key(request, response, study)
        return response
    if assignment := allocation.current_assignment(rater):
        return _task_page(request, assignment, AnswerForm(study.questions))
    progress = allocation.progress(rater)
    page = "raters/waiting.html" if progress.remaining else "raters/finished.html"
    return render(request, page, {"study": study, "progress": progress})


@login_not_required
@require_POST
def start(request: HttpRequest, token: str) -> HttpResponse:
    study = get_object_or_404(Study, token=token)
    identity.enrol(request, study)
    return redirect(study)


@login_not_required
@never_cache
@require_http_methods(["GET", "POST"])
def answer(request: HttpRequest, token: str, task: str) -> HttpResponse:
    study = get_object_or_404(Study, token=token)
    assignment = _own_unanswered(request, study, task)
    if assignment is None or request.method == "GET":
        return redirect(study)
    form = AnswerForm(study.questions, request.POST)
    if not form.is_valid():
        return _task_page(request, assignment, form, status=400)
    timing = TimingForm(request.POST)
    seconds = timing.cleaned_data["seconds"] if timing.is_valid() else None
    allocation.record_answer(assignment, form.cleaned_data, seconds)
    return redirect(study)


@login_not_required
@never_cache
@require_safe
def image(request: HttpRequest, token: str, task: str, side: str) -> HttpResponse:
    study = get_object_or_404(Study, token=token)
    assignment = _own_unanswered(request, study, task)
    if assignment is None or side not in assignment.images:
        raise Http404
    png = blind_png(image_path(assignment.images[side]), (study.frame_width, study.frame_height))
    return HttpResponse(png, content_type="image/png")


def _own_unanswered(request: HttpRequest, study: Study, task: str) -> Assignment | None:
    rater = identity.find_rater(request, study)
    if rater is None:
        return None
    unanswered = rater.assignments.exclude(state=Assignment.State.ANSWERED)
    return (
        unanswered.select_related("item__first__pool", "item__second__pool")
        .filter(token=task)
        .first()
    )


def _task_page(
    request: HttpRequest, assignment: Assignment, form: AnswerForm, status: int = 200
) -> HttpResponse:
    study = assignment.rater.study
    longer_side = max(study.frame_width, study.frame_height)
    context = {
        "study": study,
        "task": assignment.token,
        "form": form,
        "progress": allocation.progress(assignment.rater),
        "pixelated": longer_side <= LARGEST_PIXELATED_FRAME,
        "zoom": max(1, round(COMFORTABLE_SIDE / longer_side)),
    }
    return render(request, f"raters/{study.kind}.html", context, status=status)
