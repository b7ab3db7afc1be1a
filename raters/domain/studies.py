"""Create a study and its items."""

from itertools import combinations

import numpy as np
from django.db import transaction

from analysis.errors import InputError
from analysis.votes.rule import Rule
from modelzoo import storage
from modelzoo.models import Pool, PoolImage
from raters.domain.blinding import common_frame
from raters.domain.study_files import MOST_ITEMS, StudyDefinition
from raters.models import Item, Study
from raters.questions import PRESETS, WHICH_IS_BETTER

TITLES = {"comparison": "Compare images", "questionnaire": "Describe images"}
INSTRUCTIONS = {
    "comparison": (
        "You will see two images at a time. Choose the one that looks better: more realistic, "
        "with fewer faults. If neither does, say that they are equal."
    ),
    "questionnaire": (
        "You will see one image at a time, with a few questions about it. "
        "Answer by what you see, even when the image looks odd."
    ),
}


def create_study(definition: StudyDefinition) -> Study:
    """Create the study, unless the very same one is there already."""
    with storage.exclusively(Study, definition.name):
        study = Study.objects.find(definition.name) or _create(definition)
    if study.definition != definition.stated():
        raise InputError(
            f"The study {study.name!r} exists with other settings. Give this one a new name."
        )
    return study


def _create(definition: StudyDefinition) -> Study:
    pools = [Pool.objects.named(name) for name in definition.pools]
    items = _draw_items(definition, pools)
    sizes = PoolImage.objects.filter(pool__in=pools).values_list("width", "height").distinct()
    frame_width, frame_height = common_frame(list(sizes))
    questions = PRESETS[definition.questions] if definition.questions else [WHICH_IS_BETTER]
    vacancies = Rule(definition.raters_per_item).missing([])
    with transaction.atomic():
        study = Study.objects.create(
            name=definition.name,
            definition=definition.stated(),
            kind=definition.kind,
            title=definition.title or TITLES[definition.kind],
            instructions=definition.instructions or INSTRUCTIONS[definition.kind],
            question_data=[question.model_dump(mode="json") for question in questions],
            raters_per_item=definition.raters_per_item,
            items_per_rater=definition.items_per_rater,
            frame_width=frame_width,
            frame_height=frame_height,
        )
        study.pools.set(pools)
        rows = (
            Item(study=study, number=number, first_id=first, second_id=second, vacancies=vacancies)
            for number, (first, second) in enumerate(items, start=1)
        )
        Item.objects.bulk_create(rows, batch_size=1000)
    return study


def _draw_items(definition: StudyDefinition, pools: list[Pool]) -> list[tuple[int, int | None]]:
    """Each item's image ids, in the order in which items are handed out."""
    rng = np.random.default_rng(definition.seed)
    runs = {pool: _images_by_run(pool) for pool in pools}
    groups = _groups(definition, pools)
    capacities = [min(sum(map(len, runs[pool])) for pool in group) for group in groups]
    shares = _share_out(definition.items, capacities)

    items: list[tuple[int, int | None]] = []
    for group, share in zip(groups, shares, strict=True):
        first, *others = (_draw_images(runs[pool], share, rng) for pool in group)
        items += zip(first, others[0] if others else [None] * share, strict=True)
    return [items[index] for index in rng.permutation(len(items))]


def _groups(definition: StudyDefinition, pools: list[Pool]) -> list[tuple[Pool, ...]]:
    """The pairs of pools to compare, or the single pools to question."""
    if definition.kind == "questionnaire":
        return [(pool,) for pool in pools]
    return [
        pair
        for pair in combinations(pools, 2)
        if definition.baseline in (None, *(pool.name.lower() for pool in pair))
    ]


def _share_out(wanted: int | None, capacities: list[int]) -> list[int]:
    """Split `wanted` items between the groups as evenly as their capacities allow."""
    available = sum(capacities)
    if wanted is None:
        if available > MOST_ITEMS:
            raise InputError(
                f"These pools make {available:,} items; the limit is {MOST_ITEMS:,}. Set 'items'."
            )
        return capacities
    if not len(capacities) <= wanted <= available:
        raise InputError(
            f"'items' is {wanted:,}, and these pools allow {len(capacities):,} to {available:,}."
        )
    shares = [0] * len(capacities)
    for done, index in enumerate(np.argsort(capacities, kind="stable")):
        shares[index] = min(capacities[index], wanted // (len(capacities) - done))
        wanted -= shares[index]
    return shares


def _images_by_run(pool: Pool) -> list[list[int]]:
    runs: dict[str, list[int]] = {}
    for run, image in pool.images.order_by("position").values_list("run", "pk"):
        runs.setdefault(run, []).append(image)
    return list(runs.values())


def _draw_images(runs: list[list[int]], count: int, rng: np.random.Generator) -> list[int]:
    """`count` different images in random order, taken from each run in turn."""
    images = np.concatenate(runs)
    rounds = np.concatenate([rng.permutation(len(run)) for run in runs])
    taken = images[np.lexsort((rng.random(len(images)), rounds))[:count]]
    return rng.permutation(taken).tolist()
