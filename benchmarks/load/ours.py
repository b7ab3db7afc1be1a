"""PixelJury under load."""

import os
import random
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pandas as pd

from benchmarks.load.browser import Browser, free_port
from benchmarks.load.crowd import serving

MANAGE = [sys.executable, Path(__file__).parents[2] / "manage.py"]
POOLS = 15  # their 105 pairs of 1,000 images allow 105,000 items
FORM = re.compile(rb'action="([^"]+)".*?csrfmiddlewaretoken" value="([^"]+)"', re.DOTALL)
IMAGE = re.compile(rb'/rate/[^" ]+\.png')


class OurRater:
    def __init__(self, port: int, link: str, number: int) -> None:
        self.browser, self.chance, self.cached = Browser(port), random.Random(number), set()
        self.page = self.browser.get(link)
        for _ in ("consent", "instructions"):
            self._submit({})
        self.browser.acknowledged = 0

    def answer(self) -> None:
        self._submit({"choice": self.chance.choice(["left", "right", "equal"])})
        if b'id="task"' not in self.page:
            raise ConnectionError("The study ran out of work.")

    def fetch_images(self) -> None:
        for path in set(IMAGE.findall(self.page)) - self.cached:
            self.browser.get(path.decode())
            self.cached.add(path)

    def _submit(self, fields: dict[str, object]) -> None:
        [(action, token), *_] = FORM.findall(self.page)
        self.page = self.browser.post(action.decode(), fields | {"csrfmiddlewaretoken": token})


class Site:
    def __init__(self, folder: Path, images: Path, database_url: str) -> None:
        folder.mkdir()
        self.folder, self.studies = folder, 0
        self.environment = {"PIXELJURY_HOME": str(folder / "home"), "DATABASE_URL": database_url}
        self.run("migrate")
        imports = f"for n in range({POOLS}): import_pool(f'p{{n}}', Path({str(images)!r}))"
        setup = "from pathlib import Path; from modelzoo.domain.pool_imports import import_pool"
        self.run("shell", "-c", f"{setup}\n{imports}")

    def run(self, *arguments: object) -> str:
        command = list(map(str, [*MANAGE, *arguments]))
        return subprocess.check_output(
            command, cwd=self.folder, env=os.environ | self.environment, text=True
        )

    @contextmanager
    def new_study(
        self, items: int
    ) -> Iterator[tuple[Callable[[int], OurRater], Callable[[], None]]]:
        """Yield functions that let a rater in, and that kill the server."""
        self.studies, self.raters, port = self.studies + 1, [], free_port()
        pools = [f"p{number}" for number in range(POOLS)]
        keys = f'name = "s{self.studies}"\nkind = "comparison"\npools = {pools}\nitems = {items}'
        (self.folder / "study.toml").write_text(keys)
        link = urlsplit(self.run("create_study", "study.toml").split()[-1]).path

        def arrive(number: int) -> OurRater:
            self.raters.append(rater := OurRater(port, link, number))
            return rater

        with serving(
            [*MANAGE, "serve", "--port", port], port, self.folder, self.environment
        ) as kill:
            Browser(port).get(link)
            time.sleep(2)  # for its other processes to start too
            yield arrive, kill

    def audit(self) -> str:
        """The last study's export against what the server acknowledged."""
        self.run("export_results", f"s{self.studies}", "--out", "results")
        answers = pd.read_csv(self.folder / "results/answers.csv")
        acknowledged = sum(rater.browser.acknowledged for rater in self.raters)
        said = answers["left"].where(answers["choice"] == "left", answers["right"])
        said = said.mask(answers["choice"] == "equal", "equal").groupby(answers["item"]).agg(list)
        over = sum(len(one) > 2 + (len(one) > 1 and one[0] != one[1]) for one in said)
        doubled = answers.duplicated(["item", "rater"]).sum()
        return (
            f"{acknowledged:,} acknowledged, {len(answers):,} kept, {doubled} doubled, {over} over"
        )
