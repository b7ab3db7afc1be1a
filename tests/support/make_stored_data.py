"""Add this version's home and study archive to tests/stored. Their raters are simulated."""

import shutil
import tempfile
from importlib.metadata import version
from pathlib import Path

from modelzoo.learning.scenes.mnist import bundled_digits
from tests.support.installation import ROOT, Installation
from tests.support.simulated_rater import finish_comparison
from tests.support.sources import write_mnist

NARROW = "generator_width=16 discriminator_width=4 batch_size=8 features=random"
COMMANDS = [
    "prepare_dataset rgb-occluded --mnist mnist --size 16 --count 100 --as scenes",
    f"train_model kgan --dataset scenes --model 3-gan-rel --steps 40 --set {NARROW}",
    f"train_model gan --dataset scenes --model gan --recipe paper --steps 5 --set {NARROW}",
    "train_segmenter segmenter --from-run kgan --steps 20 --set width=4",
    "train_classifier classifier --dataset scenes --steps 2 --set width=4",
    "make_pool kgan --runs kgan --per-run 3",
    "make_pool gan --runs gan --per-run 3",
]
STUDY = 'name = "study"\nkind = "comparison"\npools = ["kgan", "gan"]'
FORGET_THIS_MACHINE = """
from django.db import connection
Job.objects.update(host="")
User.objects.all().delete()
connection.cursor().execute("VACUUM")
"""


def main():
    out = ROOT / "tests/stored" / version("pixeljury")
    out.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as scratch, Installation(Path(scratch) / "new") as made:
        write_mnist(made.folder / "mnist", bundled_digits())
        for command in COMMANDS:
            made.run(*command.split())
        link = made.serve() + made.create_study(STUDY)
        for choice in ("left", "equal", "right"):
            finish_comparison(link, choice)
        made.kill_server()
        made.run("shell", "-c", FORGET_THIS_MACHINE)
        (out / "answers.csv").write_bytes(made.result_files("study")["answers.csv"])
        made.run("export_study", "study", "--out", out / "study.zip")
        made.run("backup", "saved")  # of SQLite, a backup is a home as well
        for secret in ("secret-key", "first-password"):
            (made.folder / "saved" / secret).unlink()
        shutil.make_archive(out / "home", "zip", made.folder / "saved")


if __name__ == "__main__":
    main()
