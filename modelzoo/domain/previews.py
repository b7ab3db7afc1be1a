"""Choose what a page shows of a pool. The choice is by position, never by looks."""

from dataclasses import dataclass

from django.db.models.functions import Mod

from modelzoo.models import Pool, PoolImage

LAYERED_SAMPLES = 6
LARGEST_PIXELATED_SIDE = 96


@dataclass(frozen=True)
class PoolPreview:
    pool: Pool
    image_count: int
    run_count: int
    samples: list[PoolImage]
    layered: list[PoolImage]

    @property
    def pixelated(self) -> bool:
        return all(image.width <= LARGEST_PIXELATED_SIDE for image in self.samples)


def preview_pool(pool: Pool, samples: int) -> PoolPreview:
    image_count = pool.images.count()
    # Evenly spaced, so that the samples come from all of the pool's runs.
    spaced = pool.images.alias(offset=Mod("position", max(1, image_count // samples)))
    return PoolPreview(
        pool=pool,
        image_count=image_count,
        run_count=pool.images.values("run").distinct().count(),
        samples=list(spaced.filter(offset=0).order_by("position")[:samples]),
        layered=list(pool.images.filter(layer_count__gt=0).order_by("position")[:LAYERED_SAMPLES]),
    )
