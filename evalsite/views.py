from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from raters.models import Study


def overview(request: HttpRequest) -> HttpResponse:
    studies = Study.objects.annotate(
        item_count=Count("items"), closed_count=Count("items", filter=Q(items__closed=True))
    )
    context = {
        "studies": studies.order_by("-pk"),
    }
    return render(request, "evalsite/overview.html", context)
