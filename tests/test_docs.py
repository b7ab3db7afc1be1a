"""The manual's examples work, and its tables are whole."""

import re
from dataclasses import fields

import pytest
from django.core.management import get_commands

from modelzoo.domain.grids import find_grid
from modelzoo.domain.pool_imports import import_pool
from modelzoo.domain.runs import SETTING_NAMES
from modelzoo.learning.classifiers.settings import ClassifierSettings
from modelzoo.learning.segmenter.settings import SegmenterSettings
from raters.domain.studies import create_study
from raters.domain.study_files import KEYS, read_study_file
from tests.support.installation import ROOT
from tests.support.pools import write_folder


def page(name):
    return (ROOT / "docs" / name).read_text()


def toml_examples(name, folder):
    for number, text in enumerate(re.findall(r"```toml\n(.*?)```", page(name), re.DOTALL)):
        (folder / f"{number}.toml").write_text(text)
        yield folder / f"{number}.toml"


@pytest.mark.django_db
def test_every_study_file_makes_a_study(tmp_path):
    for name in ("ours", "theirs", "real"):
        import_pool(name, write_folder(tmp_path / name, "alpha", 20))
    studies = [
        create_study(*read_study_file(path)) for path in toml_examples("studies.md", tmp_path)
    ]
    assert [study.item_count for study in studies] == [20, 40, 20]


def test_the_grid_file_is_a_grid(tmp_path):
    [path] = toml_examples("training.md", tmp_path)
    assert len(find_grid(str(path), "rgb-occluded").points) == 2 * (1 + 4)


def test_every_command_key_and_setting_is_described():
    commands = [
        name for name, app in get_commands().items() if app in ("evalsite", "modelzoo", "raters")
    ]
    keys = [key for table in KEYS.values() for key in table]
    for name, words in (
        ("commands.md", commands),
        ("studies.md", keys),
        ("training.md", SETTING_NAMES),
        ("segmentation.md", [spec.name for spec in fields(SegmenterSettings)]),
        ("compositionality.md", [spec.name for spec in fields(ClassifierSettings)]),
    ):
        assert [word for word in words if not re.search(rf"[`\[\n]{word}\b", page(name))] == []
