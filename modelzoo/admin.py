"""Records can be searched and read here. Only commands change them, as files hang on them."""

from typing import Any

from django.contrib import admin
from django.db.models import Model
from django.http import HttpRequest

from modelzoo import models


class ReadOnlyAdmin(admin.ModelAdmin):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


def show(model: type[Model], columns: str, search: str, **options: Any) -> None:
    admin.site.register(
        model, ReadOnlyAdmin, list_display=columns.split(), search_fields=[search], **options
    )


show(models.Dataset, "name kind size train_count holdout_count", "name")
show(
    models.Run, "name kind model recipe dataset seed step", "name", list_filter=["recipe", "model"]
)
show(models.Checkpoint, "run step metric score pinned pruned", "run__name")
show(models.LossPoint, "run step means", "run__name")
show(models.Job, "id run state queued host attempts error", "run__name", list_filter=["state"])
show(models.Sweep, "name dataset grid", "name")
show(models.OutsideScore, "sweep pool run metric score", "pool__name")
show(models.Pool, "name description created_at", "name")
show(models.PoolImage, "pool name run checkpoint seed", "name", list_filter=["pool"])
