"""What each release stored still opens, whole."""

import shutil

import numpy as np
import pytest
from PIL import Image

from tests.support.installation import ROOT, read_csv

pytestmark = pytest.mark.parametrize(
    "release", sorted((ROOT / "tests/stored").iterdir()), ids=lambda path: path.name
)

USE_EVERY_RUN = """
from tests.support.commands import run_command
from tests.support.make_stored_data import COMMANDS

run_command("sample_images", "kgan", "--count=3", "--out=kgan")
run_command("sample_images", "gan", "--count=3", "--out=gan")
run_command("segment_images", "segmenter", "kgan", "--out=segmented")
for command in (command for command in COMMANDS if command.startswith("train_")):
    run_command(*command.split(), "--steps=45")
print(*Run.objects.values_list("step", flat=True))
"""


def assert_has_the_answers(installation, release):
    then, now = read_csv(release / "answers.csv"), installation.export("study")["answers"]
    assert len(then) == 9
    assert [{column: row[column] for column in then[0]} for row in now] == then


def test_a_home_opens_draws_the_same_images_and_trains_on(installation, release):
    shutil.unpack_archive(release / "home.zip", installation.home)
    installation.environment["PYTHONPATH"] = str(ROOT)
    assert_has_the_answers(installation, release)

    printed = installation.run("shell", "-v0", "-c", USE_EVERY_RUN)

    assert printed.count("resumed at step") == 4
    assert printed.splitlines()[-1] == "45 45 45 45"
    assert len(list(installation.folder.glob("segmented/masks/*"))) == 3
    for name in ("kgan", "gan"):
        [pool] = installation.home.glob(f"pools/{name}-*")
        for file in ("000000.png", "000002.png"):
            then, now = (Image.open(at / file) for at in (pool, installation.folder / name))
            np.testing.assert_allclose(np.array(now, int), np.array(then, int), atol=1)


def test_a_backup_restores(installation, release, tmp_path):
    shutil.unpack_archive(release / "home.zip", tmp_path / "backup")
    installation.run("restore", tmp_path / "backup")
    assert_has_the_answers(installation, release)


def test_an_archive_imports(installation_on_each_database, release):
    installation_on_each_database.run("import_study", release / "study.zip")
    assert_has_the_answers(installation_on_each_database, release)
