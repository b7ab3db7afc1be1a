from django.urls import path

from raters.views import rating, results

urlpatterns = [
    path("rate/<slug:token>/", rating.current_step, name="rate"),
    path("rate/<slug:token>/start/", rating.start, name="start"),
    path("rate/<slug:token>/tasks/<slug:task>/", rating.answer, name="answer"),
    path("rate/<slug:token>/tasks/<slug:task>/<slug:side>.png", rating.image, name="task-image"),
    path("results/<str:name>/", results.results, name="results"),
    path("results/<str:name>/<str:file_name>", results.download, name="download"),
]
