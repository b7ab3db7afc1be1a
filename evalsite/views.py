from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from modelzoo.models import Pool, Run
from raters.models import Study


def overview(request: HttpRequest) -> HttpResponse:
    studies = Study.objects.annotate(
        item_count=Count("items"), closed_count=Count("items", filter=Q(items__closed=True))
    )
    context = {
        "studies": studies.order_by("-pk"),
        "pools": Pool.objects.annotate(image_count=Count("images")).order_by("name"),
        "runs": Run.objects.select_related("dataset").order_by("name"),
    }
    return render(request, "evalsite/overview.html", context)
