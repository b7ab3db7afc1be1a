"""A rater is a browser that holds a random key for one study."""

import hashlib
from datetime import timedelta

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from raters.models import Rater, Study
from raters.tokens import new_token

COOKIE = "pixeljury_rater"
COOKIE_LIFE = timedelta(days=365)


def find_rater(request: HttpRequest, study: Study) -> Rater | None:
    digest = _key_digest(request)
    return study.raters.filter(key_digest=digest).first() if digest else None


def offer_key(request: HttpRequest, response: HttpResponse, study: Study) -> None:
    """The key comes before the rater, so that a double click on Start makes only one."""
    if not _key_digest(request):
        response.set_cookie(
            COOKIE,
            new_token(),
            max_age=COOKIE_LIFE,
            path=study.get_absolute_url(),
            secure=settings.SESSION_COOKIE_SECURE,
            httponly=True,
            samesite="Lax",  # Strict would be withheld from someone who returns by a link
        )


def enrol(request: HttpRequest, study: Study) -> None:
    if digest := _key_digest(request):
        study.raters.get_or_create(key_digest=digest)


def _key_digest(request: HttpRequest) -> str | None:
    key = request.COOKIES.get(COOKIE)
    return hashlib.sha256(key.encode()).hexdigest() if key else None
