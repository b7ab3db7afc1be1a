from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from modelzoo.views.files import page_of
from raters.models import Study


def overview(request: HttpRequest) -> HttpResponse:
    page = page_of(request, Study.objects.order_by("-pk"))
    return render(request, "evalsite/overview.html", {"page": page})
