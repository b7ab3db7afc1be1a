"""Run a program, and measure it from outside."""

import os
import subprocess
import sys
import time
from collections.abc import Mapping
from typing import NamedTuple

PIXELJURY = [sys.executable, "manage.py"]


class Measured(NamedTuple):
    seconds: float
    peak_megabytes: float
    output: str


def measure(*command: object, environment: Mapping[str, object] | None = None) -> Measured:
    variables = os.environ | {key: str(value) for key, value in (environment or {}).items()}
    began = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), env=variables, stdout=subprocess.PIPE) as child:
        output = child.stdout.read().decode()  # type: ignore[union-attr]
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"This failed: {command}")
    return Measured(time.perf_counter() - began, usage.ru_maxrss / 1024, output)
