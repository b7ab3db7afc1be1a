from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import cache_control

from modelzoo.domain.pools import image_path
from modelzoo.domain.previews import preview_pool
from modelzoo.models import Pool, PoolImage


def pool(request: HttpRequest, name: str) -> HttpResponse:
    preview = preview_pool(get_object_or_404(Pool, name=name), samples=64)
    return render(request, "modelzoo/pool.html", {"preview": preview})


@cache_control(private=True, no_cache=True)
def pool_image(request: HttpRequest, pk: int, layer: int | None = None) -> FileResponse:
    image = get_object_or_404(PoolImage.objects.select_related("pool"), pk=pk)
    if layer is not None and layer not in image.layer_numbers():
        raise Http404
    return FileResponse(image_path(image, layer).open("rb"))
