from django.urls import path

from modelzoo import views

urlpatterns = [
    path("pools/<str:name>/", views.pool, name="pool"),
    path("pool-images/<int:pk>.png", views.pool_image, name="pool-image"),
    path("pool-images/<int:pk>-layer<int:layer>.png", views.pool_image, name="pool-layer"),
]
