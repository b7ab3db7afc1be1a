from django.contrib.auth.views import LoginView, LogoutView
from django.urls import include, path
from django.views.generic import RedirectView

from evalsite import views

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="overview")),
    path("login/", LoginView.as_view(), name="login"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("results/", views.overview, name="overview"),
    path("", include("raters.urls")),
    path("", include("modelzoo.urls")),
]
